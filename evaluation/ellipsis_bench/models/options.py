"""How a model is to be loaded."""

from dataclasses import dataclass
from typing import Any, Self

from ellipsis_bench.errors import BenchError

DTYPES = {"float32": 4, "bfloat16": 2, "float16": 2, "float64": 8}  # with their bytes


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    revision: str | None = None
    device: str | None = None
    dtype: Any = None  # a name or a torch dtype
    batch_size: int | None = None
    shortcuts: bool = True
    trust_remote_code: bool = False

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Self:
        known = vars(cls())
        if unknown := [name for name in keywords if name not in known]:
            raise BenchError(
                f"There is no option {unknown[0]!r}. A model's are {', '.join(known)}; "
                "a tokenizer goes to load_model."
            )
        return cls(**keywords)

    def __post_init__(self) -> None:
        if self.batch_size is not None and self.batch_size < 1:
            raise BenchError(f"The batch size is {self.batch_size}, but must be at least 1.")
        if self.dtype is not None:
            dtype_name(self.dtype)


def dtype_name(dtype: Any) -> str:
    name = str(dtype).removeprefix("torch.")
    if name not in DTYPES:
        raise BenchError(f"The dtype is {name!r}, but must be one of {', '.join(DTYPES)}.")
    return name
