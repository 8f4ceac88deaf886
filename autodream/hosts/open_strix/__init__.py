"""open-strix."""
