"""A short course, written from the scripts of the standard results."""
