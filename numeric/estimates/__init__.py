"""Values that take an infinite process. Their error bars are estimates, not bounds."""
