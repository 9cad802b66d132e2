"""Judging: trials, statistics, reproductions, reports and the dashboard."""
