"""Text to modules: the bit stream, the layout of a version, the QArt solver and the `Code` value."""
