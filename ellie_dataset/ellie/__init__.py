"""ELLie, as released and as corrected."""
