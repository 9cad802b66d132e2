"""The shooter, the defender and the trainer. They run in one process or each alone."""
