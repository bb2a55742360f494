"""Generated sets in which the right noun depends on the elided verb."""
