"""What a config's quantization is called, and how much memory it saves."""

import re
from typing import Any

BITS = re.compile(r"'(?:num_|n|w_)?bits': (\d+)|fp([48])\b")
USUAL_BITS = 4


def precision_label(config: Any, dtype: str) -> str:
    """The dtype, or a quantization such as "gptq-4bit" followed by any dtype but float32."""
    if not (settings := _settings(config)):
        return dtype
    method = settings.get("quant_method", "bitsandbytes")  # its early configs name no method
    bits = _bits(settings)
    parts: list[Any] = [getattr(method, "value", method), bits and f"{bits}bit"]
    parts.append(dtype != "float32" and dtype)
    return re.sub(r"\W", "-", "-".join(filter(None, parts)))


def footprint(outline: Any) -> tuple[int, int]:
    """How many parameters stay in the model's dtype, and the bytes of the quantized ones."""
    total = outline.num_parameters()
    if not (settings := _settings(outline.config)):
        return total, 0
    ends = outline.get_input_embeddings(), outline.get_output_embeddings()
    whole = sum(weight.numel() for weight in {layer.weight for layer in ends if layer is not None})
    nested = BITS.search(repr(settings))
    bits = _bits(settings) or (int(nested[1] or nested[2]) if nested else USUAL_BITS)
    return whole, (total - whole) * bits // 8


def _bits(settings: dict[str, Any]) -> Any:
    return next((n for n in (4, 8) if settings.get(f"load_in_{n}bit")), settings.get("bits"))


def _settings(config: Any) -> dict[str, Any]:
    configs = config, config.get_text_config()
    found: Any = next(filter(None, (getattr(c, "quantization_config", None) for c in configs)), {})
    return found if isinstance(found, dict) else found.to_dict()
