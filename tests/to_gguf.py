"""Write a Llama-type model with a byte-level tokenizer as a GGUF file.

python tests/to_gguf.py HuggingFaceTB/SmolLM2-135M-Instruct model.gguf [Q8_0]
"""

import json
import sys

import gguf
import transformers


def convert(model, tokenizer, path, quantization="F32", change=lambda writer: None):
    config, writer = model.config, gguf.GGUFWriter(path, "llama")
    writer.add_name("converted")
    writer.add_file_type(
        gguf.LlamaFileType[f"MOSTLY_{quantization}".replace("MOSTLY_F32", "ALL_F32")]
    )
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_dimension_count(config.head_dim)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    _add_tokenizer(writer, tokenizer, config.vocab_size)
    _add_weights(writer, model, gguf.GGMLQuantizationType[quantization])
    change(writer)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_tokenizer(writer, tokenizer, size):
    definition = json.loads(tokenizer.backend_tokenizer.to_str())
    special = {token["id"] for token in definition["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokenizer.convert_ids_to_tokens(i) or f"[PAD{i}]" for i in range(size)])
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if i in special else kinds.NORMAL for i in range(size)])
    writer.add_token_merges([" ".join(pair) for pair in definition["model"]["merges"]])
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    if tokenizer.chat_template:
        writer.add_chat_template(tokenizer.chat_template)


def _add_weights(writer, model, quantization):
    config = model.config
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.named_parameters():
        values = weight.detach().float()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring units, and transformers the two halves of a head.
            halves = values.view(-1, 2, config.head_dim // 2, values.shape[1])
            values = halves.transpose(1, 2).reshape(values.shape)
        kind = quantization if values.dim() == 2 else gguf.GGMLQuantizationType.F32
        stored = gguf.quantize(values.numpy(), kind)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored, raw_dtype=kind)


def convert_checkpoint(name, path, quantization="F32"):
    model = transformers.AutoModelForCausalLM.from_pretrained(name)
    return convert(model, transformers.AutoTokenizer.from_pretrained(name), path, quantization)


if __name__ == "__main__":
    convert_checkpoint(*sys.argv[1:])
