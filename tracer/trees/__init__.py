"""Exact split search, growth and routing. Knows no boosting."""
