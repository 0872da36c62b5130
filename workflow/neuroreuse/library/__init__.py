"""Decoding and readouts for notebooks, with no Snakemake. docs/library.md shows how."""
