"""Renderers: a picture and a code in, a picture that real decoders have read out."""
