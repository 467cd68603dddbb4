"""The records of a run become a Document."""
