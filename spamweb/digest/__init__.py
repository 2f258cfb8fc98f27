"""A periodic mail that lists what is held."""
