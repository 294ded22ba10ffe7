"""Immutable typed terms with symbolic sizes: the language that every later stage speaks."""
