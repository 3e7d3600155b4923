"""Figures of fits, studies and graph files."""
