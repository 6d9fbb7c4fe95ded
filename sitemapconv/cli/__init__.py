"""The command line. Each command is one library call, and printing."""

import gc


def main() -> None:
    """Run the command, and exit with its status."""
    # Importing makes many objects and no garbage. Sparing them the collector, now and at exit,
    # is a good part of a short run.
    gc.disable()
    from .app import chosen_command, run

    chosen_command()  # This imports it.
    gc.freeze()
    gc.set_threshold(50_000)  # Batches come and go whole, and form no cycles.
    gc.enable()
    run()
