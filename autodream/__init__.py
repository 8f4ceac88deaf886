"""Keeps an AI agent's memory true, small and auditable."""
