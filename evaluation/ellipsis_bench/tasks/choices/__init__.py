"""A text with a blank, and two options of which one is right."""
