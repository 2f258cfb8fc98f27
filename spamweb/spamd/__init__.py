"""A server that speaks SpamAssassin's protocol, so that a mail server can ask for verdicts before it delivers."""
