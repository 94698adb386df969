"""Wu et al.'s method: style transfer, and their renderer."""
