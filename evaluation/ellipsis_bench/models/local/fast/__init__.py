"""The shortcuts, and the one check that admits them."""
