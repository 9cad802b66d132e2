"""The interception paper: a cooperative co-evolutionary GA against three baselines."""
