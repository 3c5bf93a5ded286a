"""Writes a Llama-shaped model from Hugging Face as GGUF, which spares the tests PyTorch.

Usage: to_gguf.py FOLDER OUT, where FOLDER has the model's config, tokenizer and safetensors.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text())
heads = {"q": config["num_attention_heads"], "k": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(sys.argv[2], "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q"])
writer.add_head_count_kv(heads["k"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {each["content"] for each in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types(
    [gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens]
)
writer.add_token_merges(
    [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
)
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_text())["chat_template"])

data = (folder / "model.safetensors").read_bytes()
body = 8 + int.from_bytes(data[:8], "little")
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, entry in json.loads(data[8:body]).items():
    if name == "__metadata__":
        continue
    start, end = entry["data_offsets"]
    # bfloat16 is the upper half of float32.
    halves = np.frombuffer(data[body + start : body + end], np.uint16)
    tensor = (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
    # llama.cpp rotates neighbouring pairs, where Transformers rotates the two halves of a head.
    for kind, count in heads.items():
        if f".{kind}_proj." in name:
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    writer.add_tensor(
        names.get_name(name, (".weight",)), tensor.astype(np.float16) if tensor.ndim == 2 else tensor
    )

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
