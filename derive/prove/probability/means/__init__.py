"""Expectations: linearity, then the mean over one random source at a time."""
