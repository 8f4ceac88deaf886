"""Where a scan reads from: git and GitHub."""
