"""English ellipsis data: ELLie (Testa, Chersoni and Lenci 2023) and the bundled quintuplets."""

from ellie_dataset.corrections import corrected_ellie
from ellie_dataset.crossing import crossed
from ellie_dataset.frames import quintuplets
from ellie_dataset.items import CONDITIONS, MASK, ROLES, DataError, Item
from ellie_dataset.loading import load
from ellie_dataset.released import ReleasedItem, released_ellie, stored_outputs
from ellie_dataset.validation import validate

__all__ = [
    "CONDITIONS",
    "MASK",
    "ROLES",
    "DataError",
    "Item",
    "ReleasedItem",
    "corrected_ellie",
    "crossed",
    "load",
    "quintuplets",
    "released_ellie",
    "stored_outputs",
    "validate",
]
