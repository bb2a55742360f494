"""The one exception that the harness raises on purpose."""


class BenchError(ValueError):
    """An expected failure. The message gives the cause and the remedy."""
