"""Split search, tree growth and the two boosting loops, in numpy."""
