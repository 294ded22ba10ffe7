"""Averages that are exact: over finite laws in full, and of polynomials by their moments."""
