"""Finds parameters and a joint law that meet the givens."""
