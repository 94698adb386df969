"""One module per command, found by its name.

A module's docstring is the command's help. It has `add_arguments(parser)` and `run(args, progress) -> Reply`, and
refuses by raising `QrError`. Every module is imported for `--help`, so each imports what is heavy where it is used.
"""
