"""A Document becomes one format, a module each."""
