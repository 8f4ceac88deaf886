"""The finding, its store and its ranking."""
