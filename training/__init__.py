"""Learning: datasets, genetic operators, trainers and coevolution."""
