"""Factorial experiments: surprisal by region and condition, beside people's ratings."""
