"""Real decoders, simulated photographs, and the verdict on whether a picture scans."""
