"""One node's step in a change, which can be undone and resumed."""
