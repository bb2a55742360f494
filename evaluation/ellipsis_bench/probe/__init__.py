"""A probe that links two kinds of span from a model's hidden states."""
