"""Closed forms of sums and products, and equalities between them."""
