"""Methods for an inequality whose leaves are taken as mere numbers."""
