"""The free-space paper: coevolution with a tractability constraint."""
