"""The edits that would undo a slip on one side of a step."""
