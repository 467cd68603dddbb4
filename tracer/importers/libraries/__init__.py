"""A reader for each library, and what those share: their objectives, and the curves that they record."""
