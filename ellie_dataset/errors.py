"""The package's one expected failure."""


class DataError(ValueError):
    """Data is missing, damaged or malformed. The message gives the cause and the remedy."""
