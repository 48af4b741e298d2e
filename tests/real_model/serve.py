"""Serves a small real model on loopback, with llama.cpp.

    python tests/real_model/serve.py [PORT [MODEL]]    MODEL is SmolLM2-360M-Instruct, say

The first start installs llama.cpp from conda-forge and downloads the model from Hugging Face, into
the user's cache. It needs Linux on x86-64, and the packages gguf, huggingface-hub and safetensors.
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import gguf
import numpy as np
import rattler
import safetensors
from huggingface_hub import snapshot_download
from platformdirs import user_cache_path

PUBLISHER = "HuggingFaceTB"
MODEL = "SmolLM2-135M-Instruct"
SLOTS = 4  # requests that the server works on at once
CONTEXT = 2048  # tokens, for each slot
CACHE = user_cache_path("noughts") / "real-model"


def command(port=8080, model=MODEL):
    """The server's command line. What it needs is fetched first."""
    return [
        str(llama_server()),
        *("--model", str(model_file(model)), "--alias", model),
        *("--host", "127.0.0.1", "--port", str(port)),
        *("--parallel", str(SLOTS), "--ctx-size", str(SLOTS * CONTEXT), "--cache-ram", "0"),
        *("--threads", "1"),  # several spin while they wait for each other on a busy machine
    ]


def llama_server():
    prefix = CACHE / "llama.cpp"
    if not (prefix / "complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        asyncio.run(install("llama.cpp * cpu*", prefix, CACHE / "downloads"))
        shutil.rmtree(CACHE / "downloads")
        (prefix / "complete").touch()
    return prefix / "bin/llama-server"


async def install(package, prefix, downloads):
    records = await rattler.solve(
        ["conda-forge"],
        [package],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


def model_file(model):
    """The publisher's weights in llama.cpp's format. Its own converter would need PyTorch."""
    path = CACHE / f"{model}.gguf"
    if not path.exists():
        files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
        folder = Path(snapshot_download(f"{PUBLISHER}/{model}", allow_patterns=files))
        config = json.loads((folder / "config.json").read_text())
        unfinished = path.with_suffix(".part")
        writer = gguf.GGUFWriter(unfinished, "llama")
        add_architecture(writer, config)
        add_vocabulary(writer, folder)
        add_weights(writer, folder, config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        unfinished.rename(path)
    return path


def add_architecture(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)  # with the chat template


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        assert tensor["dtype"] == "BF16"  # the upper half of a float32, which NumPy has no type for
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        weights = bits.view(np.float32).reshape(tensor["shape"])
        if name.endswith("q_proj.weight"):
            weights = interleaved(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = interleaved(weights, config["num_key_value_heads"])
        stored = weights.astype(np.float16) if weights.ndim == 2 else weights
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored)


def interleaved(weights, heads):
    """Rotary embedding pairs a head's two halves in the original, and neighbours in llama.cpp."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


if __name__ == "__main__":
    words = command(*sys.argv[1:])
    os.execv(words[0], words)
