"""Self-contained HTML pages. Their libraries are imported only with this package's modules."""
