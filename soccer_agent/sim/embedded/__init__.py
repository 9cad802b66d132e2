"""Our own UDP server, for machines without the real one. It has a trainer and no referee."""
