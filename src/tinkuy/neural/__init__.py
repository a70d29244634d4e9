"""Training and running transformers. Everything here needs the `neural` extra."""
