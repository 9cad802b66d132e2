"""What a defender does with what it sees."""
