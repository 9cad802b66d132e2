"""rcssserver 19's physics and sight, behind the batch simulator and the embedded server."""
