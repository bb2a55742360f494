"""GGUF files. transformers unpacks their weights, but passes over how positions are scaled."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from ellipsis_bench.errors import BenchError

SERVE = " Serve the file with llama-server, and pass --base-url."
PART = re.compile(r"-\d{5}-of-\d{5}\.gguf$")
FREQUENCY_FACTORS = "rope_freqs.weight"  # as Llama 3.1 and later have


@dataclass(frozen=True)
class GgufFile:
    name: str
    quantization: str
    rope_divisors: tuple[float, ...]  # of the rotary frequencies: none, one for all, or one each


def chosen_file(name: str, files: list[str], tag: str | None = None) -> str:
    """The one GGUF model among the files, or the one with this quantization."""
    models = sorted(file for file in files if file.endswith(".gguf") and "mmproj" not in file)
    ending = re.compile(rf"(?:^|[-./]){re.escape(tag or '')}\.gguf$", re.I)
    if len(matching := [file for file in models if not tag or ending.search(file)]) == 1:
        return matching[0]
    if not models:
        raise BenchError(f"{name} has no config.json and no GGUF file, so it cannot be loaded.")
    raise BenchError(
        f"{name} has the GGUF files {', '.join(models)}. Name one, as in {name}/{models[0]}."
    )


def read_header(path: Path) -> tuple[GgufFile, dict[str, Any]]:
    """What we need of the file, and the model's config."""
    import gguf  # noqa: PLC0415 (GPU hosts lack it)
    from transformers.integrations.gguf import read_gguf_metadata  # noqa: PLC0415

    if PART.search(path.name):
        raise BenchError(f"{path.name} is one part. Join them with `llama-gguf-split --merge`.")
    metadata, tensors = read_gguf_metadata(str(path))
    config = transformers.PreTrainedConfig.get_config_dict(path.parent, gguf_file=path.name)[0]
    architecture = metadata["general.architecture"]
    scaling = metadata.get(f"{architecture}.rope.scaling.type", "none")
    divisors: tuple[float, ...] = ()
    if architecture == "llama" and FREQUENCY_FACTORS in tensors:
        [factors] = (t for t in gguf.GGUFReader(path).tensors if t.name == FREQUENCY_FACTORS)
        divisors = tuple(factors.data.tolist())
    elif scaling == "linear":
        divisors = (metadata[f"{architecture}.rope.scaling.factor"],)
    elif scaling != "none" or "rope_factors_short.weight" in tensors:
        raise BenchError(f"{path.name} scales positions in a way that is lost in loading.{SERVE}")
    types = {kind.value: kind.name.partition("_")[2] for kind in gguf.LlamaFileType}
    return GgufFile(
        path.name, types.get(metadata.get("general.file_type"), "mixed"), divisors
    ), config


def scale_positions(model: Any, file: GgufFile) -> None:
    """Layers with a sliding window, as Gemma 3 has, are not scaled."""
    if file.rope_divisors:
        for name, frequencies in model.named_buffers():
            if name.endswith("inv_freq") and "sliding" not in name:
                frequencies /= torch.tensor(file.rope_divisors).to(frequencies)
