"""Quintuplets in ELLie's design: typicality and verb retrieval."""
