"""Generated choices that turn on which antecedent a gap takes."""
