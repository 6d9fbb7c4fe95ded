"""The rules that `validate` adds to the problems that reading finds."""
