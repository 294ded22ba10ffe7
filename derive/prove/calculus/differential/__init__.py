"""Derivatives, in forward mode."""
