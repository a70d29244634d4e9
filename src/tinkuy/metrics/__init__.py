"""Scores with signatures, intervals and significance."""
