"""Writing results: picture files, vectors, animation and print advice."""
