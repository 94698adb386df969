"""Scanners: the differentiable model, simulated photographs, real decoders, and what they make of a picture."""
