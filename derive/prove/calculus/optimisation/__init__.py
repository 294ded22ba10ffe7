"""Minima and minimisers."""
