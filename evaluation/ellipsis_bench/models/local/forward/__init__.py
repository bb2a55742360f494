"""Forward passes over token ids, in batches that fit."""
