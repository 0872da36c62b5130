"""Smooth, mask, detrend, regress out confounds and z-score, in one pass over each image."""
