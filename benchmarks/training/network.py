"""The encoder that every trained part starts from, and its training loop."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from edgeproof.core.trials.sentences.labels import MARKS

BASES = {
    "tagger": "sentence-transformers/all-MiniLM-L6-v2",
    "direction": "sentence-transformers/all-MiniLM-L12-v2",
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "names": "sentence-transformers/all-MiniLM-L6-v2",
}
"""The model that each part starts from. They share a vocabulary."""
WIDTH = 384
TOKENS_IN_A_BATCH = 1000


def tokenizer() -> Any:
    found = AutoTokenizer.from_pretrained(BASES["tagger"]).backend_tokenizer
    found.no_padding()
    found.no_truncation()
    return found


class Encoder(torch.nn.Module):
    """MiniLM with a learnt vector for each mark: [batch, pieces] ids and marks to [batch, pieces, WIDTH]."""

    def __init__(self, part: str, marks: int = len(MARKS)) -> None:
        super().__init__()
        # On a CPU, fused attention is slow to train in bfloat16. Training is too short to need dropout.
        self.bert = AutoModel.from_pretrained(
            BASES[part],
            attn_implementation="eager",
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        self.marks = torch.nn.Embedding(marks, WIDTH, padding_idx=0)
        self.marks.weight.data.mul_(0.03)

    def forward(self, ids: torch.Tensor, marks: torch.Tensor) -> torch.Tensor:
        vectors = self.bert.embeddings.word_embeddings(ids) + self.marks(marks)
        return self.bert(inputs_embeds=vectors, attention_mask=ids > 0).last_hidden_state


def padded(rows: Sequence[Sequence[int]]) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)


def batches(examples: list[Any], rng: random.Random) -> list[list[Any]]:
    """Group examples of nearly one length, so that little of a batch is padding."""
    found: list[list[Any]] = [[]]
    for example in sorted(examples, key=lambda e: len(e.ids) + 3 * rng.random()):
        if len(example.ids) * len(found[-1]) > TOKENS_IN_A_BATCH:
            found.append([])
        found[-1].append(example)
    rng.shuffle(found)
    return found


def train(
    model: Any,
    epochs: list[list[Any]],
    loss: Callable[[list[Any]], torch.Tensor],
    rate: float,
    file: Path,
    last_step: int | None = None,
) -> None:
    """Run through the epochs with a rate that warms up and then falls to nothing. Save to `file` as it goes."""
    rng = random.Random(0)
    steps = [batch for examples in epochs for batch in batches(examples, rng)]
    learnt = [(".bert." in f".{name}", p) for name, p in model.named_parameters() if p.requires_grad]
    groups = [
        {"params": [p for pretrained, p in learnt if pretrained], "lr": rate},
        {"params": [p for pretrained, p in learnt if not pretrained], "lr": 1e-3},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda at: min((at + 1) / 120, 1 - at / len(steps)))
    print(f"{len(steps)} steps, {sum(len(e.ids) for batch in steps for e in batch)} word pieces", flush=True)
    started, recent = time.monotonic(), []
    for at, batch in enumerate(steps[:last_step], 1):
        with torch.autocast("cpu", torch.bfloat16):
            cost = loss(batch)
        cost.backward()
        take_step(model, schedule)
        recent.append(cost.item())
        if at in (20, len(steps)) or at % 200 == 0:
            print(f"step {at}: loss {sum(recent) / len(recent):.3f}, {time.monotonic() - started:.0f} s", flush=True)
            torch.save(model.state_dict(), file.with_suffix(".part"))
            file.with_suffix(".part").replace(file)
            recent = []


def take_step(model: torch.nn.Module, schedule: torch.optim.lr_scheduler.LRScheduler) -> None:
    """Apply the clipped gradients, clear them, and move the learning rate on."""
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
    schedule.optimizer.step()
    schedule.optimizer.zero_grad()
    schedule.step()
