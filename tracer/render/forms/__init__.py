"""A Form becomes one format: a page to print or fill in, or a quiz for a course site."""
