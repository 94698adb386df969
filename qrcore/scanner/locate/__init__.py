"""Finding a code that decoders cannot read, and recovering its text."""
