"""Any architecture of transformers' language-model mappings, tiny and with random weights."""

import inspect
import re
import warnings

import torch
import transformers
from transformers.models.auto import modeling_auto

import reference
import tiny

MAPPINGS = {
    "causal": modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    "masked": modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    "image-text": modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    "encoder-decoder": modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
}
TOWER = re.compile("vision|visual|audio")
# These split each head among an image's three axes, by default in parts too large for ours.
MROPE = (
    "qwen2_vl",
    "qwen2_5_vl",
    "qwen2_5_omni",
    "glm4v",
    "glm_ocr",
    "paddleocr",
    "hy_v4_vl",
    "cosmos3_edge",
)
WINDOW = 24  # shorter than the longest test sentence, and long enough for packing
MAX_PARAMETERS = 30_000_000

# Each config takes those of these settings that it has.
SMALL = {
    "vocab_size vocab_size_per_layer_input unpadded_vocab_size": tiny.VOCABULARY,
    "hidden_size d_model n_embd dim emb_dim embedding_size word_embed_proj_dim"
    " attention_hidden_size lru_width entity_emb_size input_embedding_size"
    " output_embedding_size d_latents embedding_dim out_hidden_size text_hidden_size embed_dim"
    " base_channels output_dim": 32,
    "intermediate_size ffn_dim d_ff d_inner n_inner hidden_dim ffn_hidden_size"
    " decoder_ffn_dim dff encoder_ffn_dim dim_ff feed_forward_size"
    " intermediate_size_mlp dense_intermediate_size shared_intermediate_size"
    " shared_expert_intermediate_size moe_intermediate_size expert_ffn_hidden_size"
    " moe_shared_expert_intermediate_size prefix_dense_intermediate_size": 64,
    "num_attention_heads n_head n_heads num_heads attention_heads"
    " decoder_attention_heads encoder_attention_heads num_key_value_heads"
    " num_kv_heads num_global_key_value_heads linear_num_key_heads"
    " linear_num_value_heads swa_num_attention_heads swa_num_key_value_heads"
    " num_decoder_attention_heads num_encoder_attention_heads": 2,
    "head_dim d_head dim_head kv_channels global_head_dim v_head_dim"
    " linear_key_head_dim swa_head_dim linear_value_head_dim index_head_dim"
    " q_lora_rank kv_lora_rank mamba_d_state state_size"
    " hidden_size_per_layer_input ssm_state_size mamba_d_head mamba_head_dim": 16,
    "qk_rope_head_dim qk_nope_head_dim rotary_dim mamba_chunk_size chunk_size": 8,
    "num_experts num_local_experts n_routed_experts moe_num_experts mamba_n_heads"
    " mamba_num_heads": 4,
    "num_experts_per_tok moe_k moe_topk top_k_experts": 2,
    "n_group topk_group n_groups mamba_n_groups mamba_ngroups first_k_dense_replace": 1,
    "num_kv_shared_layers pad_token_id pad_index": 0,
    "sliding_window window_size attention_chunk_size local_attention attention_window"
    " attention_window_size index_topk keep_window_size sliding_window_size": WINDOW,
    # With few heads, sparse attention's scores tie at zero, and ties break by text length.
    "index_n_heads": 32,
    "bos_token_id cls_token_id decoder_start_token_id": 1,
    "eos_token_id sep_token_id": 2,
}
SETTINGS = {name: value for names, value in SMALL.items() for name in names.split()}
LAYERS = [
    "num_hidden_layers",
    "n_layer",
    "n_layers",
    "num_layers",
    "decoder_layers",
    "num_decoder_layers",
    "encoder_layers",
]
_REFORMER = {
    "axial_pos_embds": False,
    "attention_head_size": 16,
    "attn_layers": ["local", "local"],
    "local_attn_chunk_length": 16,
}
# What the general settings leave inconsistent.
OWN = {
    "dbrx": {
        "attn_config": {"kv_n_heads": 2, "rope_theta": 1e4, "clip_qkv": 8.0},
        "ffn_config": {"ffn_hidden_size": 32, "hidden_size": 32},
    },
    "chameleon": {"vocabulary_map": {"<image>": 399}},
    "dots1": {"n_shared_experts": 1},
    "falcon_h1": {"mamba_d_ssm": 64},
    "kolibri1_1": {"index_num_heads": 2},
    "lfm2_moe": {"layer_types": ["conv", "full_attention"] * 2},
    "longcat_flash": {"head_dim": 8, "zero_expert_num": 1},
    "mamba2": {"num_heads": 4},
    "mimo_v2_flash": {"num_attention_heads": 4},
    "reformer": _REFORMER,
    "longt5": {"decoder_start_token_id": 0},
    "t5": {"decoder_start_token_id": 0},
    "xmod": {"default_language": "en_XX"},
    "zamba": {"num_hidden_layers": 8, "attn_layer_period": 2, "attn_layer_offset": 1},
    "zaya": {"num_experts_per_tok": 1},
}


class NotBuildable(Exception):
    """No tiny config was found whose plain forward pass runs."""


def build(kind, model_type):
    """Fewer layers if the config allows it; hybrids may need their own number."""
    faults = []
    for layers in (4, None):
        try:
            with warnings.catch_warnings(action="ignore"):
                return _build(kind, model_type, layers)
        except Exception as error:
            faults.append(f"{type(error).__name__}: {' '.join(str(error).split())[:120]}")
    raise NotBuildable(faults[0])


def small_config(model_type):
    config_class = transformers.CONFIG_MAPPING[model_type]
    return config_class(**_small(config_class, 2))


def _build(kind, model_type, layers):
    model_class = getattr(transformers, MAPPINGS[kind][model_type])
    config_class = model_class.config_class
    own = OWN.get(model_type, {})
    settings = _small(config_class, own.get("num_hidden_layers", layers)) | own
    accepted = inspect.signature(config_class).parameters
    settings |= {
        name: True for name in ("is_decoder", "causal") if kind == "causal" and name in accepted
    }
    config = config_class(**settings)
    with torch.device("meta"):
        if (size := model_class(config).num_parameters()) > MAX_PARAMETERS:
            raise ValueError(f"it still has {size:,} parameters")
    torch.manual_seed(0)
    model = model_class(config_class(**settings)).float().eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if weight.dim() > 1 and "A_log" not in name:
                weight.normal_(0, min(0.2, 1.2 * weight.shape[-1] ** -0.5))
        ids = torch.arange(5, 65)[None]
        targets = {"decoder_input_ids": ids} if config.is_encoder_decoder else {}
        logits = model(input_ids=ids, **targets, **reference.no_cache(model)).logits
    if not logits.isfinite().all():
        raise ValueError("its logits are not finite")
    return model


def _small(config_class, layers):
    defaults = config_class()
    accepted = inspect.signature(config_class).parameters
    settings = {name: value for name, value in SETTINGS.items() if name in accepted}
    if layers:
        settings |= {name: layers for name in LAYERS if name in accepted}
    for name in config_class.sub_configs:
        if (part := getattr(defaults, name, None)) is not None:
            # A tower is never run, so one layer will do.
            own = layers and 1 if TOWER.search(name) else layers
            settings[name] = _small(type(part), own) | {"model_type": part.model_type}
            if name == "decoder" and hasattr(part, "add_cross_attention"):
                settings[name] |= {"is_decoder": True, "add_cross_attention": True}
    settings |= {name: layers for name in ["depth"] if layers and name in accepted}
    if config_class.model_type.startswith(MROPE) and "rope_parameters" in accepted:
        rope = defaults.rope_parameters
        if rope and "rope_theta" in rope and not config_class.model_type.endswith("vision"):
            sections = {"mrope_section": [2, 3, 3], "partial_rotary_factor": 1.0}
            settings["rope_parameters"] = rope | sections
    return settings
