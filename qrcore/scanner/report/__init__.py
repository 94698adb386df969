"""What `check` tells the user about a picture."""
