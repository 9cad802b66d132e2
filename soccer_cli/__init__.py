"""The `soccer` command."""
