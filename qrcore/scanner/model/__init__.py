"""A differentiable model of how decoders sample and threshold a picture."""
