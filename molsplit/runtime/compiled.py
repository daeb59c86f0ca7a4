"""The decorator for compiled kernels: lazy, cached on disk and free of the GIL."""

import sys
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event


def kernel(*, fastmath: bool = False, inner: bool = False) -> Callable[[Callable], Any]:
    """`inner` kernels are called only by other kernels, so they need no Python wrapper."""

    def compile_lazily(function: Callable) -> Any:
        options: dict[str, Any] = {
            "nogil": True,
            "error_model": "numpy",
            "fastmath": {"reassoc", "contract", "nsz", "nnan", "ninf"} if fastmath else False,
            "no_cfunc_wrapper": True,
        }
        if inner:
            # Reference counting of array arguments would cost more than these bodies do.
            options |= {"no_cpython_wrapper": True, "_nrt": False, "forceinline": True}
            return numba.jit(**options)(function)
        try:
            return numba.jit(cache=True, **options)(function)
        except RuntimeError:  # numba found no writable folder for its cache
            return numba.jit(**options)(function)

    return compile_lazily


class _FirstRunNotice(event.Listener):
    said = False

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("molsplit.")
        if ours and not self.said:
            self.said = True
            print("Compiling kernels for this processor; later runs skip this.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
