"""Knowing the corpus: its faults, its spellings, and which parts of it suit a target text."""
