"""Playlens: navigation."""
