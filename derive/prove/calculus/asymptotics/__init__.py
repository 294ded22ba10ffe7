"""Asymptotic series, from which limits are read off."""
