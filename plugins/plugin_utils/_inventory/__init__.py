"""The inventory guard."""
