"""Terms as a textbook would print them. What is printed reads back to the same meaning."""

from derive.terms.latex.printer import to_latex

__all__ = ["to_latex"]
