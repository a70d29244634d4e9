"""Letters and words: Unicode, tokens, sentences, case and subwords."""
