"""Figures, tables and the report. Everything here is drawn from a results folder's tables."""
