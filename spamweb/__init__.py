"""A self-hosted spam filter that learns from your own mailbox."""
