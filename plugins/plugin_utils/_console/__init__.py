"""What an operator sees of a run: its phases, its summary and its log."""
