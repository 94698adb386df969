"""What to protect in a picture: faces, lettering, flat artwork, and what is salient or near."""
