"""The phrase-based and word-based engines."""
