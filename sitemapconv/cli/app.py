"""Finds the command, with conversion as the default, and turns errors into exit statuses."""

import os
import re
import signal
import sys
import warnings
from importlib import import_module
from typing import NoReturn

import click

from ..model.errors import SitemapError, SitemapWarning, StrictError
from ..model.wording import naming_flags
from ..output.exclusive import ENDING_SIGNALS
from .terminal import EXIT_CHECK_FAILED, EXIT_FAILED, print_message

COMMANDS = ("convert", "tree", "validate", "stats", "diff", "redirects", "watch")
_COMPLETION = "_SITEMAPCONV_COMPLETE"


def command_named(name: str) -> click.Command:
    """A command, imported when it is asked for."""
    command: click.Command = getattr(import_module(f"{__package__}.{name}"), name)
    return command


def _print_error(message: str) -> None:
    """An error may quote any argument, so the passwords of all of them are taken out."""
    for argument in sys.argv[1:]:
        if login := re.search(r"(?s)(?:\A|://|=)[^/:]*(:(?!//).+@)", argument):
            message = message.replace(login[1], ":...@").replace(repr(login[1])[1:-1], ":...@")
    print_message(message, "error")


def chosen_command() -> click.Command:
    """The command that the first argument names, or else `convert`."""
    return command_named(sys.argv[1] if sys.argv[1:] and sys.argv[1] in COMMANDS else "convert")


def run() -> NoReturn:
    """Run the command that the arguments name."""
    arguments = sys.argv[1:]
    name = "sitemapconv"
    command = chosen_command()
    if os.environ.get(_COMPLETION):
        from .completion import complete

        complete(_COMPLETION, {name: command_named(name) for name in COMMANDS})
    if arguments[:1] == [command.name]:
        name += f" {arguments.pop(0)}"
    if not sys.stdout:  # It is closed. With this in its place, only writing to it is an error.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    warnings.simplefilter("ignore", SitemapWarning)  # The commands print the report themselves.
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # Exiting removes the temporary files.
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        with naming_flags(), command.make_context(name, arguments) as context:
            status = command.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        status = done.exit_code
    except click.ClickException as error:
        _print_error(f"{error.format_message().rstrip('.')} (see {name} --help)")
        status = EXIT_FAILED
    except SitemapError as error:
        for message in (*getattr(error, "__notes__", ()), str(error)):  # Notes are other errors.
            _print_error(message)
        status = EXIT_CHECK_FAILED if isinstance(error, StrictError) else EXIT_FAILED
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:  # The reader of the pipe has all that it wants.
        status = 0
    except OSError as error:
        _print_error(str(error))
        status = EXIT_FAILED
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
