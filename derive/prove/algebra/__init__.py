"""The normal form: every term as a polynomial in atoms, with matrices in index form.

A sum over an index that joins two matrices is contracted at once, so that open paths are matrix
words and closed ones traces. Sums over families and matrix products thus meet in one form.
"""
