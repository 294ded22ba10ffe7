"""What can be said to the author of a false step: its smallest repair, and what is nearly true."""
