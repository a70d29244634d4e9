"""Natural language inference: the cue model, encoder models, and the routes that carry them to a new language."""
