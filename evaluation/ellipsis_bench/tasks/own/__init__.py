"""A researcher's own table of items, as a task of the family that suits it."""
