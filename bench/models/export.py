"""usage: export.py FOLDER [MODEL...]

Exports models with their real weights as linalg on tensors. For each, FOLDER/MODEL gets
model.mlir, input0.npy, ... and PyTorch's expected.npy.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from torch_mlir import fx

SENTENCE = "A compiler is worth what its answers are worth, so we check every one of them. "


class FirstOutput(torch.nn.Module):
    """A Hugging Face model as a function from tensors to one tensor."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, data: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        return (self.model(data) if mask is None else self.model(data, attention_mask=mask))[0]


@dataclass
class Model:
    module: torch.nn.Module
    inputs: tuple[torch.Tensor, ...]
    dynamic_length: bool = False


def image() -> tuple[torch.Tensor]:
    return (torch.randn(1, 3, 224, 224, generator=torch.Generator().manual_seed(0)),)


def tokens(name: str, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    ids = tokenizer(SENTENCE * 16, return_tensors="pt").input_ids[:, :count].contiguous()
    return ids, torch.ones_like(ids)


def resnet(name: str) -> Model:
    return Model(timm.create_model(f"hf_hub:timm/{name}", pretrained=True), image())


def minilm(dynamic_length: bool) -> Model:
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = transformers.AutoModel.from_pretrained(name)
    return Model(FirstOutput(model), tokens(name, 128), dynamic_length)


def distilgpt2() -> Model:
    name = "distilbert/distilgpt2"
    model = transformers.AutoModelForCausalLM.from_pretrained(name, use_cache=False)
    return Model(FirstOutput(model), tokens(name, 64))


def vit() -> Model:
    model = transformers.AutoModelForImageClassification.from_pretrained(
        "google/vit-base-patch16-224"
    )
    return Model(FirstOutput(model), image())


MODELS: dict[str, Callable[[], Model]] = {
    "resnet18": lambda: resnet("resnet18.a1_in1k"),
    "resnet50": lambda: resnet("resnet50.a1_in1k"),
    "minilm": lambda: minilm(dynamic_length=False),
    "minilm-dynamic": lambda: minilm(dynamic_length=True),
    "distilgpt2": distilgpt2,
    "vit": vit,
}


def export(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.module.eval()
    for layer in model.module.modules():
        layer._non_persistent_buffers_set.clear()  # the exporter finds only the persistent ones
    for number, tensor in enumerate(model.inputs):
        np.save(folder / f"input{number}.npy", tensor.numpy())
    np.save(folder / "expected.npy", model.module(*model.inputs).numpy())
    length = {1: torch.export.Dim("length", min=2, max=256)}
    shapes = (length,) * len(model.inputs) if model.dynamic_length else None
    program = torch.export.export(model.module, model.inputs, dynamic_shapes=shapes)
    module = fx.export_and_import(program, output_type="linalg-on-tensors", func_name="main")
    with open(folder / "model.mlir", "w") as file:
        module.operation.print(file=file)


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    for name in sys.argv[2:] or MODELS:
        if not Path(sys.argv[1], name, "model.mlir").exists():
            export(MODELS[name](), Path(sys.argv[1], name))
