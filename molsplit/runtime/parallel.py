"""Threads for compiled kernels, and joblib for work that can leave the process.

Results always come back in the order of the tasks, so they never depend on the worker count.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from molsplit.runtime.errors import MolsplitError, check_count
from molsplit.runtime.feedback import no_progress, setting, tracked

Task = TypeVar("Task")
Result = TypeVar("Result")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


def job_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _jobs.get() or usable or 1


@contextmanager
def workers(jobs: int | None, scheduler: str | None = None) -> Iterator[None]:
    """Run the enclosed work on `jobs` cores (None or -1: all), or on a Dask cluster."""
    with ExitStack() as stack:
        if jobs not in (None, -1):
            check_count("jobs", jobs, 1)
            stack.enter_context(setting(_jobs, jobs))
        if scheduler:
            stack.enter_context(_dask_backend(scheduler))
        yield


@contextmanager
def _dask_backend(address: str) -> Iterator[None]:
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise MolsplitError(
            "A scheduler needs Dask. In the molsplit checkout, run: pip install '.[dask]'"
        ) from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise MolsplitError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        yield


class SharedContext:
    """Holds a process-wide setting for as long as any thread is inside, then restores it."""

    def __init__(self, enter: Callable[[], AbstractContextManager[Any]]) -> None:
        self._enter, self._users = enter, 0
        self._lock, self._stack = threading.Lock(), ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._stack.enter_context(self._enter())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._stack.close()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


# BLAS threads would compete with ours, and their count changes the last bits of a sum.
one_blas_thread = SharedContext(lambda: _thread_pools().limit(limits=1, user_api="blas"))


def _run_inner(function: Callable[[Task], Result], task: Task, jobs: int = 1) -> Result:
    with setting(_jobs, jobs), no_progress():
        return function(task)


def map_threads(function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Map a GIL-free function, holding only a few unread results at a time."""
    threads = min(job_count(), len(tasks))
    with one_blas_thread:
        if threads <= 1:
            yield from map(function, tasks)
            return
        pool = ThreadPoolExecutor(threads)
        pending: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                pending.append(pool.submit(_run_inner, function, task))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _caller_chose_backend() -> bool:
    if "joblib" not in sys.modules:
        return False
    from joblib.parallel import get_active_backend

    # A backend that was not chosen explicitly gives way to either preference.
    kinds = {type(get_active_backend(prefer=kind)[0]) for kind in ("threads", "processes")}
    return len(kinds) == 1


def map_jobs(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    description: str,
    *,
    prefer: str | None,
) -> Iterator[Result]:
    """Map on the caller's joblib backend, else on local "threads" or "processes", or in turn."""
    local_workers = min(job_count(), len(tasks)) if prefer else 1
    if len(tasks) > 1 and _caller_chose_backend():
        n_jobs = _jobs.get() or -1
    elif local_workers > 1:
        n_jobs = local_workers
    else:
        return tracked(map(function, tasks), description, len(tasks))
    from joblib import Parallel, delayed

    spare = max(job_count() // len(tasks), 1)
    run = Parallel(n_jobs=n_jobs, prefer=prefer, return_as="generator", batch_size=1)
    results = run(delayed(_run_inner)(function, task, spare) for task in tasks)
    return tracked(results, description, len(tasks))
