"""Tell from a model's config whether it is causal, masked, or an encoder with no head."""

from typing import Any

from transformers.models.auto import modeling_auto

from ellipsis_bench.errors import BenchError

AUTO_CLASSES: dict[str, str] = {
    "causal": "AutoModelForCausalLM",
    "masked": "AutoModelForMaskedLM",
    "encoder": "AutoModel",
}
CAUSAL = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
MASKED = modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
FINE_TUNED_HEADS = ("Classification", "QuestionAnswering", "MultipleChoice")


def kind_of(name: str, config: dict[str, Any], trust_remote_code: bool) -> str:
    """Go by the saved architecture first: transformers will load BERT as causal if asked to."""
    model_type, architectures = config.get("model_type"), config.get("architectures") or []
    if config.get("is_encoder_decoder"):
        raise BenchError(f"{name} is an encoder-decoder model. Use a causal or a masked one.")
    if kind := kind_of_classes(architectures):
        return kind
    if any(architecture.endswith(FINE_TUNED_HEADS) for architecture in architectures):
        return "encoder"
    own_code = [kind for kind, auto in AUTO_CLASSES.items() if auto in config.get("auto_map", ())]
    if own_code and trust_remote_code:
        return own_code[0]
    if own_code:
        # Even where transformers knows the model type, its class is not the one that was trained.
        raise BenchError(
            f"{name} needs code from its own repository. Read that code, and if you trust it, "
            "pass --trust-remote-code."
        )
    is_decoder = config.get("is_decoder") or config.get("causal")
    if model_type in CAUSAL and (model_type not in MASKED or is_decoder):
        return "causal"
    if model_type in MASKED:
        return "masked"
    if model_type in modeling_auto.MODEL_MAPPING_NAMES:
        return "encoder"
    raise BenchError(
        f"{name} has the model type {model_type!r}, which transformers does not know. "
        "Upgrade transformers, or use another model."
    )


def kind_of_classes(names: list[str]) -> str | None:
    """The kind of the first class that is one kind only."""
    causal, masked = (set(classes.values()) for classes in (CAUSAL, MASKED))
    for name in names:
        if (name in causal) != (name in masked):
            return "causal" if name in causal else "masked"
    return None
