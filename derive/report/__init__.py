"""Checked steps as text, JSON, GitHub annotations and notebook output."""

FORMATS = ("text", "json", "github")
