"""Natural sentences with their links, read from Universal Dependencies."""
