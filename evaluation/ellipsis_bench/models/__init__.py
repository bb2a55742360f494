"""Language models as scorers of text. Nothing here knows about ellipsis.

Importing this package or `types` does not import torch; the other modules do.
"""
