"""Evolving a defender that steers every cycle, from outcomes in the batch simulator."""
