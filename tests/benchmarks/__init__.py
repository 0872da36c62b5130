"""Timings beside the peers, on the same data and one thread. `make bench` runs them."""
