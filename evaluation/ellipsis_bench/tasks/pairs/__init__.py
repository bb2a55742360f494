"""Minimal pairs: a good sentence and a bad one."""
