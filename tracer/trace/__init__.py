"""What every run has: rounds, stop reasons, metrics, tidy tables, and the interface of a method."""
