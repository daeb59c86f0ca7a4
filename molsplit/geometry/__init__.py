"""One interface over points, for bits, for vectors and for a given matrix."""
