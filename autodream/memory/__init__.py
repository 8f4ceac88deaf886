"""Blocks, their statements, and who wrote what."""
