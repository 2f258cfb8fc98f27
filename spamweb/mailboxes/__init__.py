"""IMAP accounts: importing their mail, sorting what arrives, and the journal of moves."""
