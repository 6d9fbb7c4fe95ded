"""Finds the command, with conversion as the default, and turns errors into exit statuses."""

import os
import signal
import sys
import warnings
from importlib import import_module
from typing import NoReturn

import click

from ..errors import SitemapError, SitemapWarning, StrictError
from ..wording import naming_flags
from .convert import convert
from .terminal import EXIT_CHECK_FAILED, EXIT_FAILED, print_message

COMMANDS = ("convert", "tree", "validate", "stats", "diff")
_COMPLETION = "_SITEMAPCONV_COMPLETE"


def command_named(name: str) -> click.Command:
    """A command, imported when it is asked for."""
    command: click.Command = getattr(import_module(f"{__package__}.{name}"), name)
    return command


def run() -> NoReturn:
    """Run the command that the arguments name."""
    arguments, name, command = sys.argv[1:], "sitemapconv", convert
    if os.environ.get(_COMPLETION):
        from .completion import complete

        complete(_COMPLETION, {name: command_named(name) for name in COMMANDS})
    if arguments and arguments[0] in COMMANDS:
        name, command = f"{name} {arguments[0]}", command_named(arguments.pop(0))
    warnings.simplefilter("ignore", SitemapWarning)  # The commands print the report themselves.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with naming_flags(), command.make_context(name, arguments) as context:
            status = command.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        status = done.exit_code
    except click.ClickException as error:
        print_message("error", f"{error.format_message().rstrip('.')} (see {name} --help)")
        status = EXIT_FAILED
    except SitemapError as error:
        print_message("error", str(error))
        status = EXIT_CHECK_FAILED if isinstance(error, StrictError) else EXIT_FAILED
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:  # The reader of the pipe has all that it wants.
        status = 0
    except OSError as error:
        print_message("error", str(error))
        status = EXIT_FAILED
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
