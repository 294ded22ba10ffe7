"""Follows a document: what each relation is for, what it may use, and what is said of it."""
