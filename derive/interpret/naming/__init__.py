"""What a name stands for: declared, defined, built in, or guessed."""
