"""Files to rows that remember their origin; splits; the catalogue of public data."""
