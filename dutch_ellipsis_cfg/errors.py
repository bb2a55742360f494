"""The package's one expected failure."""


class DataError(ValueError):
    """A request or a file that cannot be used. The message gives the cause and the remedy."""
