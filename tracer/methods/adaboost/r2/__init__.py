"""AdaBoost.R2, which predicts a number. Start with loop.py; its tables are in round_tables.py."""
