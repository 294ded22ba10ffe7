"""Looks for a point at which a claim fails, and makes it small."""
