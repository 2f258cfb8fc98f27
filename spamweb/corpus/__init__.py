"""Each user's messages and their labels."""
