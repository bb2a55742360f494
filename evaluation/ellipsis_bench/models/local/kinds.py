"""Tell from a model's config which kind it is, and which class loads it."""

from typing import Any

import transformers
from transformers.models.auto import modeling_auto

from ellipsis_bench.errors import BenchError

AUTO_CLASSES: dict[str, str] = {
    "causal": "AutoModelForCausalLM",
    "masked": "AutoModelForMaskedLM",
    "encoder-decoder": "AutoModelForSeq2SeqLM",
    "encoder": "AutoModel",
}
CAUSAL = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
MASKED = modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
SEQ_TO_SEQ = modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
IMAGE_TEXT = modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
FINE_TUNED_HEADS = ("Classification", "QuestionAnswering", "MultipleChoice")


def kind_of(name: str, config: dict[str, Any], trust_remote_code: bool) -> str:
    """Go by the saved architecture first: transformers will load BERT as causal if asked to."""
    model_type, architectures = config.get("model_type"), config.get("architectures") or []
    fine_tuned = any(architecture.endswith(FINE_TUNED_HEADS) for architecture in architectures)
    if config.get("is_encoder_decoder"):
        if model_type in SEQ_TO_SEQ and not fine_tuned:
            return "encoder-decoder"
        raise BenchError(f"{name} is an encoder-decoder that does not turn text into text.")
    if _is_audio_text(config) and not fine_tuned:
        return "causal"
    if kind := kind_of_classes(architectures):
        return kind
    if fine_tuned:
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
    if model_type in IMAGE_TEXT:
        return "causal"
    if model_type in modeling_auto.MODEL_MAPPING_NAMES:
        return "encoder"
    raise BenchError(
        f"{name} has the model type {model_type!r}, which transformers does not know. "
        "Upgrade transformers, or use another model."
    )


def auto_class(kind: str, config: dict[str, Any]) -> Any:
    """A multimodal type that has a class for text alone is loaded by that, without its towers."""
    model_type, own_code = (
        config.get("model_type"),
        AUTO_CLASSES[kind] in config.get("auto_map", ()),
    )
    if kind == "causal" and model_type in IMAGE_TEXT and not (model_type in CAUSAL or own_code):
        return transformers.AutoModelForImageTextToText
    if kind == "causal" and _is_audio_text(config) and not (model_type in CAUSAL or own_code):
        return transformers.AutoModelForSeq2SeqLM
    return getattr(transformers, AUTO_CLASSES[kind])


def _is_audio_text(config: dict[str, Any]) -> bool:
    """transformers lists these among its encoder-decoders, but their text model is causal."""
    return config.get("model_type") in SEQ_TO_SEQ and "text_config" in config


def kind_of_classes(names: list[str]) -> str | None:
    """The kind of the first class that is one kind only."""
    causal, masked = {*CAUSAL.values(), *IMAGE_TEXT.values()}, set(MASKED.values())
    for name in names:
        if (name in causal) != (name in masked):
            return "causal" if name in causal else "masked"
    return None
