"""Between a user's features and the columns that a model's trees split: a pipeline's steps, and categories' codes."""
