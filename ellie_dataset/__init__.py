"""English ellipsis data: ELLie (Testa, Chersoni and Lenci 2023) and the bundled quintuplets."""

from ellie_dataset.antecedents.generator import antecedents, dutch_antecedents
from ellie_dataset.crossed.generator import crossed
from ellie_dataset.design.items import CONDITIONS, MASK, ROLES, Item
from ellie_dataset.design.validation import validate
from ellie_dataset.ellie.corrections import corrected_ellie
from ellie_dataset.ellie.released import ReleasedItem, released_ellie, stored_outputs
from ellie_dataset.errors import DataError
from ellie_dataset.hub.loading import load
from ellie_dataset.quintuplets.frames import quintuplets
