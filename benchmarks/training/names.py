"""Training the encoder that compares names: of outcomes with a table's labels, and of treatments with arms."""

import random
from collections import defaultdict
from pathlib import Path

import torch

from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.tables.labels import outcome_in
from edgeproof.core.trials.tables.layout import places, words_in
from training.network import Encoder, padded, take_step, tokenizer
from training.trials import papers_in, written

from datasets import rows

EPOCHS, GROUPS_IN_A_BATCH, RATE, TEMPERATURE = 3, 24, 8e-5, 0.06
Group = tuple[list[str], str | None]
"""Names of one thing, and a near miss."""


def _of_tables(data: Path) -> list[list[Group]]:
    """Return each paper's rows with the wordings that were written for them."""
    wordings, found = defaultdict(list), []
    for paper, table, row, *names in written("outcome-wordings"):
        wordings[paper].append((int(table), int(row), names))
    for document in papers_in(data / "trial_tables" / "unlabelled.tar.xz", wordings):
        found.append([])
        for table, row, (*same, miss) in wordings[document.id]:
            first = next((p for p in places(document.tables[table], document.text) if p.cell.row == row), None)
            label = words_in([cell for cell in document.tables[table].grid[row][:1] if cell])
            if first and first.headings and len(label.split()) < 3:
                label = f"{first.headings[-1].text}: {label}"
            found[-1].append(([outcome_in(spell_out(label, document)) or label, *same], miss))
    return found


def _of_concepts(data: Path) -> list[Group]:
    """Return the names that NLM's annotators linked to one disease or chemical."""
    names = defaultdict(set)
    for row in rows(data / "names" / "bc5cdr.jsonl.gz"):
        if len(row["mention"]) > 5:
            names[row["concept"]].add(row["mention"].lower())
    return [(sorted(same), None) for same in names.values() if len(same) > 1]


def _likeness(vectors: torch.Tensor, mask: torch.Tensor, count: int) -> torch.Tensor:
    """Score the first `count` texts against the rest: by their mean vectors, and by each piece's nearest piece."""
    means = torch.nn.functional.normalize((vectors * mask[..., None]).sum(1), dim=-1)
    unit = torch.nn.functional.normalize(vectors, dim=-1)
    pieces = torch.einsum("aiw,bjw->abij", unit[:count], unit[count:])
    first, second = mask[:count, None, :], mask[None, count:, :]
    forth = (pieces.masked_fill(~second[:, :, None], -1).amax(3) * first).sum(2) / first.sum(2)
    back = (pieces.masked_fill(~first[..., None], -1).amax(2) * second).sum(2) / second.sum(2)
    return (means[:count] @ means[count:].T + (forth + back) / 2) / 2


def train_names(data: Path, file: Path) -> None:
    rng, pieces, model = random.Random(0), tokenizer(), torch.nn.ModuleDict({"encoder": Encoder("names")})
    everyday = [(same, miss) for *same, miss in written("everyday-wordings")]
    loose = everyday + _of_concepts(data)
    papers = _of_tables(data) + [loose[at : at + 6] for at in range(0, len(loose), 6)]
    steps = []
    for _ in range(EPOCHS):
        groups = [group for paper in rng.sample(papers, len(papers)) for group in paper]
        steps += [groups[at : at + GROUPS_IN_A_BATCH] for at in range(0, len(groups), GROUPS_IN_A_BATCH)]
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda at: min((at + 1) / 30, 1 - at / len(steps)))
    for step, batch in enumerate(steps):
        pairs = [rng.sample(same, 2) for same, _ in batch]
        texts = [*(a for a, _ in pairs), *(b for _, b in pairs), *(miss for _, miss in batch if miss)]
        ids = [pieces.encode(text).ids[:24] for text in texts]
        # Short and long names run apart, so that little is padding.
        order, width = sorted(range(len(ids)), key=lambda at: len(ids[at])), max(map(len, ids))
        parts = (padded([ids[at] for at in order[start : start + 24]]) for start in range(0, len(ids), 24))
        encoded = (model["encoder"](part, torch.zeros_like(part)) for part in parts)
        vectors = torch.cat([torch.nn.functional.pad(one, (0, 0, 0, width - one.shape[1])) for one in encoded])
        scores = _likeness(vectors[torch.tensor(order).argsort()], padded(ids) > 0, len(batch)) / TEMPERATURE
        # Another row's wording or near miss may be a name of this one.
        own = torch.eye(*scores.shape, dtype=torch.bool)
        names = [{name.lower() for name in same} for same, _ in batch]
        same = torch.tensor([[text.lower() in known for text in texts[len(batch) :]] for known in names])
        cost = torch.nn.functional.cross_entropy(scores.masked_fill(same & ~own, -1e4), torch.arange(len(batch)))
        cost.backward()
        take_step(model, schedule)
        if step % 100 == 0 or step == len(steps) - 1:
            print(f"step {step} of {len(steps)}: loss {cost.item():.3f}", flush=True)
            torch.save(model.state_dict(), file)
