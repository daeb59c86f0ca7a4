"""Parse, standardise, identify, fingerprint, scaffold and draw molecules."""
