"""How a model is to be loaded."""

from dataclasses import dataclass, field
from typing import Any, Self

from ellipsis_bench.errors import BenchError

DTYPES = {"float32": 4, "bfloat16": 2, "float16": 2, "float64": 8}  # with their bytes
SERVER_OPTIONS = ("base_url", "concurrency", "timeout")
MOST_CONCURRENCY = 1000


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    revision: str | None = None
    device: str | None = None
    dtype: Any = None  # a name or a torch dtype
    batch_size: int | None = None
    shortcuts: bool = True
    trust_remote_code: bool = False
    base_url: str | None = field(default=None, repr=False)  # which may hold a password
    concurrency: int = 8
    timeout: float = 300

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
        if not 1 <= self.concurrency <= MOST_CONCURRENCY or self.timeout <= 0:
            raise BenchError(
                f"The concurrency ({self.concurrency}) must be from 1 to {MOST_CONCURRENCY}, and "
                f"the timeout ({self.timeout}) above 0."
            )
        served = self.base_url is not None
        for name, value in vars(self).items():
            if (name in SERVER_OPTIONS) != served and value != getattr(ModelOptions, name):
                owner = "a local model, and not a server" if served else "a server, with --base-url"
                raise BenchError(f"The option {name.replace('_', '-')} is for {owner}.")
        if self.dtype is not None:
            dtype_name(self.dtype)


def dtype_name(dtype: Any) -> str:
    name = str(dtype).removeprefix("torch.")
    if name not in DTYPES:
        raise BenchError(f"The dtype is {name!r}, but must be one of {', '.join(DTYPES)}.")
    return name
