"""Download a model and compile it for ONNX Runtime: `python -m edgeproof.core.inference.compile NAME`.

It runs as its own process because it needs PyTorch and about 3 GB, and running the result needs
neither.
"""

import logging
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError
from onnxruntime.quantization import QuantType, quantize_dynamic

from edgeproof.core.inference.deberta import LeanDeberta
from edgeproof.core.inference.files import EMBEDDER, ENTAILMENT, REFUSED, REVISIONS, compiled_folder
from edgeproof.core.inference.runtime import CrossEncoder

_SAMPLES = [
    ("Marie Curie was born in Warsaw in 1867 and won the Nobel Prize twice.", "Curie died in Paris."),
    ("LDL fell by 0.3 mmol/L (p = 0.02) against placebo, whereas HDL did not.", "Oats lower LDL."),
    ("The company, founded in Ohio, was sold for $3 billion; it's now closed.", "A rival bought it."),
]
_PROBES = [
    (premise, hypothesis)
    for premise in (
        "Ibsen spent his last years in Kristiania, where he was buried in 1906.",
        "Blood pressure tended to be lower on the low-salt diet (p = 0.07).",
        "Cast: Ingrid Bergman, Paul Henreid. Casablanca opened in New York in 1942.",
    )
    for hypothesis in (
        "Ibsen died in Oslo.",
        "Salt raises blood pressure.",
        "Bergman starred in Casablanca.",
        "The film was made in America.",
    )
]
MEAN_DRIFT_ALLOWED = 0.02
"""How far 8-bit arithmetic may move the probes' probabilities. An overflow moves them much further."""


class _TokenVectors(torch.nn.Module):
    """An encoder that is called by keyword. The exporter's positional call clashes with its optional arguments."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor, token_type_ids: torch.Tensor) -> Any:
        return self.encoder(input_ids=input_ids, attention_mask=attention_mask, token_type_ids=token_type_ids)[0]


def label_order(model: Any) -> list[int]:
    """Return the columns in which an entailment model gives entailment, neutral and contradiction."""
    return [model.config.label2id[label] for label in ("entailment", "neutral", "contradiction")]


def download(name: str) -> str:
    """Download a model at its pinned revision, and return its folder."""
    return snapshot_download(
        name, revision=REVISIONS.get(name), allow_patterns=["*.json", "model.safetensors", "vocab.txt"]
    )


def load(name: str) -> tuple[Any, Any]:
    """Return a PyTorch model and its tokenizer."""
    folder = download(name)
    kind = transformers.AutoModel if name == EMBEDDER else transformers.AutoModelForSequenceClassification
    model = kind.from_pretrained(folder, dtype=torch.float32).eval().requires_grad_(False)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


def compile_model(name: str) -> None:
    """Export a model to ONNX in the cache. Its folder appears only once it is complete."""
    model, tokenizer = load(name)
    target = compiled_folder(name)
    draft = target.with_name(target.name + ".partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    tokenizer.backend_tokenizer.save(str(draft / "tokenizer.json"))
    samples = [tokenizer(*pair, return_tensors="pt") for pair in _SAMPLES]
    inputs = ["input_ids"]
    if name == ENTAILMENT:
        model = LeanDeberta(model, [sample["input_ids"] for sample in samples])
    else:
        inputs += ["attention_mask", "token_type_ids"]
    if name == EMBEDDER:
        model = _TokenVectors(model).eval()
    torch.onnx.export(
        model,
        (),
        draft / "model.onnx",
        kwargs={key: samples[0][key] for key in inputs},
        input_names=inputs,
        dynamic_axes={key: {1: "tokens"} | ({0: "texts"} if name == EMBEDDER else {}) for key in inputs},
        opset_version=17,
        dynamo=False,
    )
    del model
    if name == ENTAILMENT:
        _quantise_if_safe(draft)
    draft.rename(target)


def _quantise_if_safe(folder: Path) -> None:
    """Replace a model with an 8-bit one, if that gives nearly the same answers on this processor.

    Processors without VNNI overflow on full-range weights, so a reduced range is tried next.
    """
    exact = CrossEncoder(folder).probabilities(_PROBES)
    original = (folder / "model.onnx").rename(folder / "exact.onnx")
    for reduce_range in (False, True):
        quantize_dynamic(
            original,
            folder / "model.onnx",
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=reduce_range,
            weight_type=QuantType.QInt8,
        )
        drift = np.abs(CrossEncoder(folder).probabilities(_PROBES) - exact).max(axis=1).mean()
        if drift <= MEAN_DRIFT_ALLOWED:
            original.unlink()
            return
    original.replace(folder / "model.onnx")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        compile_model(sys.argv[1])
    except Exception as error:
        answer = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if isinstance(answer, HfHubHTTPError) and answer.response.status_code in (403, 404):
            sys.exit(REFUSED)
        sys.exit(f"{type(error).__name__}: {error}")
