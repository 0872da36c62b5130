"""Turn a decoder's evidence into time courses by role, locked to events."""
