"""The exceptions that the harness raises on purpose."""


class BenchError(ValueError):
    """An expected failure. The message gives the cause and the remedy."""


class Unable(BenchError):
    """The model lacks an ability that a task needs."""


class TooLong(BenchError):
    """A text does not fit in the model's context."""
