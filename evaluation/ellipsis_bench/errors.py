"""The exceptions that the harness raises on purpose."""


class BenchError(ValueError):
    """An expected failure. The message gives the cause and the remedy."""


class TooLong(BenchError):
    """A text does not fit in the model's context."""
