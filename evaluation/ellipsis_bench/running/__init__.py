"""Run tasks on a model, or score a user's sentences."""
