"""Joins the engine, the built-in study and the files of a results folder into a workflow."""
