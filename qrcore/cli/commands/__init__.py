"""One module per command, found by its name.

A module's docstring is the command's help. It has `add_arguments(parser)`, which must call `add_words`, and
`run(args, progress) -> Reply`, which refuses bad input by raising `QrError`. Every module is imported for `--help`, so
heavy imports belong inside functions.
"""
