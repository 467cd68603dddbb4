"""Format-neutral tables, figures and formula expressions."""
