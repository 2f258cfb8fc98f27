"""Every command and its arguments."""

from argparse import REMAINDER, ArgumentParser, ArgumentTypeError
from importlib.metadata import version
from pathlib import Path
from typing import Any


def parser() -> ArgumentParser:
    root = ArgumentParser(prog="spamweb", description="A self-hosted spam filter that learns from your own mailbox.")
    root.add_argument("--version", action="version", version=f"spamweb {version('spamweb')}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    serve = _command(commands, "serve", "serve:serve", "run the dashboard, the workers and the mailbox watchers")
    _address_options(serve, 8000)
    serve.add_argument("--spamd-port", type=_port, metavar="PORT", help="also answer spamc and others, on loopback")
    serve.add_argument("--spamd-socket", type=Path, metavar="PATH", help="the same, on a Unix socket")

    _address_options(_command(commands, "web", "serve:web", "run only the dashboard and the API"), 8000)
    _command(commands, "watch", "serve:watch", "run only the mailbox watchers")
    worker = _command(commands, "worker", "serve:work", "run only a worker")
    worker.add_argument("queues", nargs="*", metavar="QUEUE[=SLOTS]", help="such as sync or train=2; default: all")
    worker.add_argument("--except", dest="others", nargs="+", default=[], metavar="QUEUE", help="all but these")
    spamd = _command(commands, "spamd", "serve:spamd", "run only the server for spamc, Exim and Haraka")
    _address_options(spamd, 783)
    spamd.add_argument("--socket", type=Path, metavar="PATH", help="listen on a Unix socket instead")

    health = _command(commands, "health", "operations:health", "list the running processes")
    health.add_argument("roles", nargs="*", metavar="ROLE", help="fail unless these are running on this host")
    backup = _command(commands, "backup", "operations:backup", "write the whole site to a new file")
    backup.add_argument("file", type=Path, metavar="FILE.zip")
    restore = _command(commands, "restore", "operations:restore", "read a backup into this site's database")
    restore.add_argument("file", type=_existing, metavar="FILE.zip")
    restore.add_argument("--replace", action="store_true", help="discard the users that this site has now")

    demo = _command(commands, "demo", "demo:demo", "serve a sample mailbox to click through", needs_site=False)
    demo.add_argument("--port", type=_port, default=8000, help="default: 8000")

    users = _group(commands, "user", "manage users")
    user = _command(users, "add", "users:add_user", "create a user")
    user.add_argument("name")
    user.add_argument("--admin", action="store_true", help="may see everyone's model versions and roll them back")
    user.add_argument("--email", default="", help="for password resets, and one more name for the mail server")
    _password_option(user)
    password = _command(users, "password", "users:set_password", "set a user's password")
    password.add_argument("user")
    _password_option(password)
    enrol = _command(users, "enrol", "users:enrol", "connect users of the site's mail server before they sign in")
    enrol.add_argument("names", nargs="+", metavar="NAME")
    enrol.add_argument("--admin", action="store_true", help="make them admins")
    alias = _command(users, "alias", "users:alias", "list, add or remove other names that mean a user to spamd")
    alias.add_argument("user")
    alias.add_argument("aliases", nargs="*", metavar="ALIAS")
    alias.add_argument("--remove", action="store_true")
    token = _command(users, "token", "users:token", "print a new API token")
    token.add_argument("user")
    token.add_argument("--name", default="From the command line", help="what it is for")
    unlock = _command(users, "reset-2fa", "users:reset_two_factor", "switch off two-factor sign-in, for a lost phone")
    unlock.add_argument("user")

    accounts = _group(commands, "account", "manage mailboxes")
    account = _command(accounts, "add", "users:add_account", "connect a mailbox and queue its import")
    account.add_argument("user")
    account.add_argument("--host", required=True)
    account.add_argument("--port", type=_port, help="default: 993 for tls, otherwise 143")
    account.add_argument("--security", type=str.lower, choices=["tls", "starttls", "none"], default="tls")
    account.add_argument("--login", required=True)
    account.add_argument("--mode", choices=["watch", "filter"], default="watch", help="watch (default) moves nothing")
    _password_option(account)

    importing = _command(commands, "import", "importing:import_mail", "add mail files to a user's corpus")
    importing.add_argument("user")
    _paths_argument(importing)
    importing.add_argument(
        "--as", dest="label", type=str.lower, choices=["ham", "spam"], help="default: as the files and folder names say"
    )

    export = _command(commands, "export", "export:export", "write a user's corpus and labels to a new zip file")
    export.add_argument("user")
    export.add_argument("file", type=Path, metavar="FILE.zip")

    train = _command(commands, "train", "train:train", "train a user's model now")
    train.add_argument("user")
    _fine_tune_option(train)

    status = _command(commands, "status", "status:status", "show a user's model, mail and pending work")
    status.add_argument("user")
    status.add_argument("--json", action="store_true")

    check = _command(commands, "check", "check:check", "print verdict, score and path for mail files; stores nothing")
    check.add_argument("user")
    _paths_argument(check)
    check.add_argument("--model", choices=["full", "mlp"], default="full", help="mlp never asks BERT")

    inspect = _command(commands, "inspect", "inspect:inspect", "show mail as the filter reads it", needs_site=False)
    _paths_argument(inspect)
    inspect.add_argument("--json", action="store_true", help="a JSON line per message")

    evaluate = _command(commands, "evaluate", "evaluate:evaluate", "train and test on listed files", needs_site=False)
    evaluate.add_argument("job", type=_existing, metavar="JOB.tsv", help="rows of train|test, ham|spam, path")
    evaluate.add_argument("--scores", type=Path, metavar="OUT.tsv", help="write label, score, path and verdict here")
    evaluate.add_argument("--model", choices=["full", "mlp", "classic-mlp", "classic-bert"], default="full")
    _fine_tune_option(evaluate)

    django = _command(commands, "django", "site:django_command", "run one of Django's own commands", needs_site=False)
    django.add_argument("arguments", nargs=REMAINDER, help="for example: check --deploy")
    return root


def _group(commands: Any, name: str, summary: str) -> Any:
    return commands.add_parser(name, help=summary).add_subparsers(required=True, metavar="ACTION")


def _command(commands: Any, name: str, run: str, summary: str, *, needs_site: bool = True) -> ArgumentParser:
    command: ArgumentParser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:])
    command.set_defaults(run=run, needs_site=needs_site)
    return command


def _address_options(command: ArgumentParser, port: int) -> None:
    command.add_argument("--port", type=_port, default=port, help=f"default: {port}")
    command.add_argument("--host", default="127.0.0.1", help="the address to listen on; default: this machine only")


def _password_option(command: ArgumentParser) -> None:
    command.add_argument("--password-stdin", action="store_true", help="read the password from standard input")


def _fine_tune_option(command: ArgumentParser) -> None:
    command.add_argument("--fine-tune", action="store_true", help="also adapt BERT's own layers; takes minutes")


def _paths_argument(command: ArgumentParser) -> None:
    command.add_argument("paths", nargs="+", type=_existing, metavar="PATH", help="a mail file, folder or archive")


def _existing(text: str) -> Path:
    if not text or not Path(text).exists():
        raise ArgumentTypeError(f"there is no file or folder {text!r}")
    return Path(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port number")
    return int(text)
