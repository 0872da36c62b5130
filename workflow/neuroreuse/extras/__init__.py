"""Analyses that cheap fits make affordable. Each works on the tests that decide the table."""
