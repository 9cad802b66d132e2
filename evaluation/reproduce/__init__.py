"""Rerunning the two papers; docs/reproductions.md describes each comparison."""
