"""The second stage: a shared pretrained encoder, with a head and an optional adapter for each user."""
