"""Grammars and lexicons, read from TOML and checked."""
