"""Drawing a code in a picture, and strengthening it until real decoders read it."""
