"""A record of who changed what."""
