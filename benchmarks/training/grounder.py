"""The grounding model in PyTorch: DeBERTa-v3-xsmall with marks, a head for the answer and one that points at an end."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from edgeproof.core.judges.grounding.edges import ENDS
from edgeproof.core.judges.grounding.model import ANSWERS, MARKS, MOST_PIECES

BASE = "cross-encoder/nli-deberta-v3-xsmall"
FROZEN = 3
"""The lowest layers are not trained, which saves a sixth of the time. The marks are added above them."""
_FROM_ENTAILMENT = {"states": "entailment", "reversed": "contradiction", "negation": "contradiction"}
_FROM_ENTAILMENT |= {"opposite": "contradiction", "other_value": "contradiction"}


def _attend(layer: Any, x: Tensor, positions: Tensor, bucket: Tensor, padding: Tensor, asking: int) -> Tensor:
    """Return a layer's output for the first `asking` pieces. Only the relative positions in use are projected."""
    own = layer.attention.self

    def by_head(y: Tensor) -> Tensor:
        return y.unflatten(-1, (own.num_attention_heads, -1)).transpose(-2, -3)

    q, k, v = by_head(own.query_proj(x[:, :asking])), by_head(own.key_proj(x)), by_head(own.value_proj(x))
    to_keys, from_keys = q @ by_head(own.key_proj(positions)).mT, k @ by_head(own.query_proj(positions)).mT
    bucket = bucket[:asking].expand(*q.shape[:2], -1, -1)
    scores = q @ k.mT + to_keys.gather(3, bucket) + from_keys.gather(3, bucket.mT).mT
    context = (scores / math.sqrt(3 * q.shape[-1]) + padding).softmax(-1) @ v
    x = layer.attention.output(context.transpose(1, 2).flatten(2), x[:, :asking])
    return layer.output(layer.intermediate(x), x)


class Grounder(nn.Module):
    """[batch, pieces] ids and marks to the answers' scores [batch, ANSWERS] and the pointer's [batch, pieces, ENDS]."""

    def __init__(self) -> None:
        super().__init__()
        self.base = AutoModelForSequenceClassification.from_pretrained(BASE, dtype=torch.float32).eval()
        body, config = self.base.deberta, self.base.config
        for part in (body.embeddings, body.encoder.rel_embeddings, body.encoder.LayerNorm, body.encoder.layer[:FROZEN]):
            part.requires_grad_(False)
        width = config.hidden_size
        self.marks = nn.Embedding(len(MARKS), width, padding_idx=0)
        self.marks.weight.data.mul_(0.05)
        self.answer, self.ends = nn.Linear(width, len(ANSWERS)), nn.Linear(2 * width, len(ANSWERS), bias=False)
        self.pointer = nn.Linear(width, len(ENDS))
        # Each answer starts as the entailment label that it is a kind of.
        labels = [config.label2id[_FROM_ENTAILMENT.get(answer, "neutral")] for answer in ANSWERS]
        self.answer.weight.data = 0.5 * self.base.classifier.weight.data[labels]
        self.answer.bias.data = torch.tensor([0.0 if a in ("states", "co_mention") else -1.0 for a in ANSWERS])
        self.ends.weight.data.zero_()
        distances, buckets = torch.arange(-MOST_PIECES, MOST_PIECES + 1), config.position_buckets
        self.bucket = make_log_bucket_position(distances, buckets, config.max_position_embeddings).long() + buckets

    def heads(self, first: Tensor, hidden: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        """`first` is the last layer's first piece, and `hidden` all of the layer below."""
        named = torch.stack([(marks == mark) | (marks == mark + 2) for mark in (1, 2)], 1).float()
        ends = (named @ hidden / named.sum(2, keepdim=True).clamp(min=1)).flatten(1)
        return self.answer(self.base.pooler(first)) + self.ends(ends), self.pointer(hidden)

    def forward(self, ids: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        body, at = self.base.deberta, torch.arange(ids.shape[1])
        bucket = self.bucket[at[:, None] - at[None] + MOST_PIECES]
        positions = body.encoder.get_rel_embedding()[bucket.min() : bucket.max() + 1]
        shared = positions, bucket - bucket.min(), (ids == 0)[:, None, None] * -1e4
        x = body.embeddings.LayerNorm(body.embeddings.word_embeddings(ids))
        for number, layer in enumerate(body.encoder.layer[:-1]):
            x = _attend(layer, x + self.marks(marks) if number == FROZEN else x, *shared, len(at))
        return self.heads(_attend(body.encoder.layer[-1], x, *shared, 1), x, marks)
