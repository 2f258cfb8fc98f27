"""Things that go wrong at a chosen moment."""

from imapclient import IMAPClient

from spamweb.mailboxes.transport import Client


def around(monkeypatch, command, before=lambda: None, after=lambda: None):
    """Let something happen around our next use of a command."""
    real = getattr(IMAPClient, command)

    def once(*arguments, **options):
        monkeypatch.setattr(Client, command, real)
        before()
        result = real(*arguments, **options)
        after()
        return result

    monkeypatch.setattr(Client, command, once)


def drop_connection():
    raise ConnectionResetError
