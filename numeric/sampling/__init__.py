"""Draws values that meet the givens by construction."""
