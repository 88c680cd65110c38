"""Write a checkpoint of the grounding model into the package as 8-bit ONNX, and say how often the two agree."""

import random
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from training.grounder import BASE, FROZEN, Grounder
from transformers import AutoTokenizer

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.inference.deberta import LeanLayer, largest_inputs
from edgeproof.core.inference.encoders import Pieces, TrainedEncoder
from edgeproof.core.judges.grounding.edges import ENDS, edge_of
from edgeproof.core.judges.grounding.excerpts import find_excerpts
from edgeproof.core.judges.grounding.model import ANSWERS, MOST_PIECES, WEIGHTS, marked, pieces_of

from datasets import grounding, parser, semrep


class Shipped(nn.Module):
    """The model for one input at a time. Its first row has the answers' scores, and each other row the pointer's."""

    def __init__(self, model: Grounder, samples: list[tuple[Tensor, Tensor]]) -> None:
        super().__init__()
        body, low = model.base.deberta, model.bucket.min()
        largest = largest_inputs(model, lambda: [model(*sample) for sample in samples])
        positions = body.encoder.get_rel_embedding()[low : model.bucket.max() + 1]
        self.layers = nn.ModuleList(LeanLayer(layer, positions, largest) for layer in body.encoder.layer)
        words = body.embeddings.word_embeddings.weight
        words = words - words.mean(1, keepdim=True)
        # The norm that follows undoes any scale, so each word's vector can fill the whole range of a byte.
        self.words = (127 * words / words.abs().amax(1, keepdim=True)).round().to(torch.int8)
        self.model, self.bucket, self.heads = model, model.bucket - low, model.base.config.num_attention_heads

    def forward(self, ids: Tensor, marks: Tensor) -> Tensor:
        x = self.model.base.deberta.embeddings.LayerNorm(nn.functional.embedding(ids[0], self.words).float())
        at = torch.arange(x.shape[0])
        bucket = self.bucket[at[:, None] - at[None, :] + MOST_PIECES]
        low, high = bucket.min(), bucket.max() + 1
        bucket = (bucket - low).expand(self.heads, x.shape[0], x.shape[0])
        for number, layer in enumerate(self.layers[:-1]):
            x = layer(x + self.model.marks(marks[0]) if number == FROZEN else x, bucket, low, high, False)
        answers, pointer = self.model.heads(self.layers[-1](x, bucket, low, high, True)[None], x[None], marks)
        pointer = nn.functional.pad(pointer[:, 1:], (0, len(ANSWERS) - len(ENDS)))
        return torch.cat([answers[:, None], pointer], 1)


def sample_inputs(data: Path, count: int) -> list[Pieces]:
    """Return the best excerpts of some edges of the tuning parts."""
    found = []
    for triples in (grounding(data, "webnlg", "tune"), grounding(data, "redocred", "tune"), semrep(data, "tune")):
        for row in random.Random(0).sample(triples, count // 3):
            edge = edge_of(Claim(row["subject"], row["predicate"], row["object"]), Schema())
            found += [pieces_of(marked(one))[0] for one in find_excerpts(edge, Document("text", row["passage"]), 1)]
    return found


@torch.no_grad()
def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("checkpoints", type=Path)
    arguments.add_argument("--inputs", type=int, default=600, help="how many inputs to compare the two on")
    options = arguments.parse_args()
    pieces = AutoTokenizer.from_pretrained(BASE).backend_tokenizer
    pieces.no_padding()
    pieces.no_truncation()
    pieces.save(str(WEIGHTS / "tokenizer.json"), pretty=False)
    model, inputs = Grounder(), sample_inputs(options.data, options.inputs)
    model.load_state_dict(torch.load(options.checkpoints / "grounding.pt")["model"], strict=False)
    tensors = [(torch.tensor([one.ids]), torch.tensor([one.marks])) for one in inputs]
    shipped = Shipped(model.requires_grad_(False), tensors[:: len(tensors) // 15]).eval()
    axes = {name: {1: "pieces"} for name in ("ids", "marks")}
    with tempfile.TemporaryDirectory(dir=WEIGHTS) as scratch:
        file = Path(scratch, "grounding.onnx")
        torch.onnx.export(
            shipped, tensors[0], file, input_names=list(axes), dynamic_axes=axes, opset_version=17, dynamo=False
        )
        # Weights take seven bits, since processors without VNNI overflow on eight. The heads stay exact.
        heads = [node.name for node in onnx.load(file).graph.node if "layers" not in node.name]
        quantize_dynamic(
            file,
            file,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=heads,
        )
        file.replace(WEIGHTS / file.name)
    encoder = TrainedEncoder(WEIGHTS, "grounding")
    exact = torch.cat([model(*one)[0] for one in tensors]).softmax(1).numpy()
    rounded = torch.tensor(np.array([encoder.run(one)[0] for one in inputs])).softmax(1).numpy()
    print(
        f"The 8-bit model gives the exact one's answer on {np.mean(exact.argmax(1) == rounded.argmax(1)):.3f} of "
        f"{len(inputs)} inputs. The probability of `states` moves by {np.abs(exact - rounded)[:, 0].mean():.4f} on average."
    )


if __name__ == "__main__":
    main()
