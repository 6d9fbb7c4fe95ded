"""Shell completion. The first word may be a command, or already an argument of `convert`."""

from typing import Any

import click
from click.shell_completion import CompletionItem


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in self.commands:
            args = ["convert", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> Any:
        if incomplete.startswith("-"):
            convert = self.commands["convert"]
            return convert.shell_complete(click.Context(convert), incomplete)
        # Shells offer words or files, not both, so commands wait for a first letter.
        commands = super().shell_complete(ctx, incomplete) if incomplete else []
        return commands or [CompletionItem(incomplete, type="file")]


def complete(variable: str, commands: dict[str, click.Command]) -> None:
    """Answer the shell, and exit."""
    _Commands("sitemapconv", commands).main(prog_name="sitemapconv", complete_var=variable)
