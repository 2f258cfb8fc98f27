"""The `spamweb` command. Each command's module is imported only when it runs, which keeps start-up quick."""

import os
import sys
from importlib import import_module

from spamweb.cli.arguments import parser
from spamweb.errors import Problem


def main() -> None:
    arguments = parser().parse_args()
    module, function = arguments.run.split(":")
    try:
        if arguments.needs_site:
            import_module("spamweb.cli.site").open_site()
        getattr(import_module(f"spamweb.cli.{module}"), function)(arguments)
        sys.stdout.flush()
    except Problem as problem:
        sys.exit(f"spamweb: {problem}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `spamweb check ... | head`
        os._exit(141)
