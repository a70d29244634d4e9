"""Model folders that describe themselves, and writes that cannot leave half a file."""
