"""Averages that are only bounded: over cells or over draws. Only this part needs NumPy."""
