"""Whether a relation holds, by itself or from what the document has said before."""
