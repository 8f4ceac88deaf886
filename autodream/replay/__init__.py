"""Scanning a repository as it stood, and scoring the findings against what came later."""
