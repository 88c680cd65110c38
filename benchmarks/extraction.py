"""Entity pairs extracted from DiMB-RE abstracts by the local model: passes, follow-ups, filters and the judge.

The model's replies are cached on disk, so only the first run is slow. Tune with `--split train`.
"""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, permutations

import diskcache
import httpx

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.schema import shipped
from edgeproof.core.evaluation.matching import figures
from edgeproof.core.extraction.candidate import Candidate
from edgeproof.core.extraction.candidates import candidate
from edgeproof.core.extraction.chunks import chunks
from edgeproof.core.extraction.noise import NoiseFilter
from edgeproof.core.extraction.passes import Extractor, Pass
from edgeproof.core.extraction.prompts import Prompt
from edgeproof.core.formats.papers.sections import find_sections
from edgeproof.core.inference.files import cache_folder
from edgeproof.core.inference.gateway import Connection, Gateway
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.local import judge_locally
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.terms import name_terms
from edgeproof.core.trials.appraisal import appraised
from edgeproof.services.settings import LOCAL_MODEL
from edgeproof.services.stack.home import free_port, listening
from edgeproof.services.stack.ollama import ollama_command

from datasets import parser, rows
from harness import eventually, outside

SCHEMA = shipped("diet")


def joined(tokens: list[str]) -> str:
    """The set is tokenised. This puts the punctuation back where prose has it."""
    text = re.sub(r"(?<=\d) \. (?=\d)", ".", " ".join(tokens))
    return re.sub(r" (?=[,.;:)\]%])|(?<=[(\[]) ", "", re.sub(r" ([-/‐–']) ", r"\1", text))


def abstract(row: dict) -> tuple[Document, set[tuple[str, str]]]:
    title, *sentences = map(joined, row["sentences"])
    body = "".join(f"\n{s}\n" if len(s.split()) < 3 else f"{s} " for s in sentences)
    text = f"# {title}\n\n## Abstract\n" + re.sub(r"\n+(\w[\w ]*):?\n", r"\n\n### \1\n", body)
    tokens = [token for sentence in row["sentences"] for token in sentence]
    pairs = {
        (joined(tokens[a : b + 1]), joined(tokens[c : d + 1])) for found in row["relations"] for a, b, c, d, *_ in found
    }
    return appraised(Document(row["doc_key"], text, title, sections=find_sections(text))), pairs


@contextmanager
def cached_model() -> Iterator[str]:
    """The address of the local model, behind a cache that keeps the token counts."""
    answers, port = diskcache.Index(str(cache_folder() / "benchmark-replies")), free_port(0)

    def answer(request: outside.Request) -> object:
        if (key := digest(request.json)) not in answers:
            eventually(lambda: listening(port))
            asked = request.json | {"stream": False}
            answers[key] = (
                httpx.post(f"http://127.0.0.1:{port}/api/chat", json=asked, timeout=900).raise_for_status().json()
            )
        return json.dumps(answers[key])

    with subprocess.Popen(ollama_command(port), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            with outside.Server(answer) as cache:
                yield cache.url
        finally:
            server.terminate()


def run(url: str, name: str, documents: list[Document]) -> tuple[dict[str, list[Candidate]], int, int, int, int]:
    """Candidates by document; tokens; replies, those malformed, and those unusable after repair."""
    ledger, how = outside.MemoryLedger(), Pass.named(name)
    extractor = Extractor(Gateway(Connection({"": url}, 900, 2048), ledger), LOCAL_MODEL, Prompt(SCHEMA, brief=True))
    found, readings = {}, []
    for document in documents:
        own = [
            r for chunk in chunks(document, how.unit, (), 6000) for r in extractor.read(document, chunk, how.follow_up)
        ]
        found[document.id] = [candidate(t, document, r.chunk, SCHEMA, NoiseFilter()) for r in own for t in r.triples]
        readings += own
    counts = (
        sum(r.replies for r in readings),
        sum(r.malformed for r in readings),
        sum(bool(r.failure) for r in readings),
    )
    return found, ledger.usage.input_tokens + ledger.usage.output_tokens, *counts


def words(name: str, document: Document) -> frozenset[str]:
    return frozenset(name_terms(spell_out(name, document)))


def by_pair(found: list[Candidate], document: Document) -> dict[frozenset, list[Candidate]]:
    pairs = defaultdict(list)
    for one in found:
        pairs[frozenset(words(name, document) for name in (one.claim.subject, one.claim.object))].append(one)
    return pairs


def same(pair: frozenset, gold: frozenset) -> bool:
    """In either order, each name has all the words of the other, or the other all of its, and at least a third."""

    def alike(a: frozenset, b: frozenset) -> bool:
        return bool(a and b) and (a <= b or b <= a) and 3 * len(a & b) >= len(a | b)

    return len(pair) == len(gold) == 2 and any(all(map(alike, pair, order)) for order in permutations(gold))


def measure(name: str, found: dict[str, list[Candidate]], abstracts: list, tokens: int) -> None:
    matches, expected = [], 0
    for document, pairs in abstracts:
        gold = list({frozenset(words(end, document) for end in pair) for pair in pairs})
        for pair in by_pair(found[document.id], document):
            matches.append([expected + at for at, other in enumerate(gold) if same(pair, other)])
        expected += len(gold)
    each = (figures(matches, expected, counting) for counting in ("one-to-one", "any-match"))
    true = sum(map(bool, matches))
    shares = " | ".join(f"{one['precision']:.2f} / {one['recall']:.2f}" for one in each)
    print(f"| {name} | {true} | {len(matches) - true} | {shares} | {tokens:,} |", flush=True)


def verdicts(found: list[Candidate], document: Document, model: GroundingModel) -> dict[int, str]:
    """As a worker would judge them, with this abstract as the only document."""
    labels = {}
    for one in found:
        statements = tuple(
            OwnAttestation(
                o.claim, document.id, document.study, document.text[o.start : o.end], document.facts, document, True
            )
            for o in found
            if o.claim.topic({}) == one.claim.topic({}) and o.standing == "own"
        )
        evidence = Evidence(
            one.claim, (document,) if statements or SCHEMA.predicate(one.claim.predicate).effect else (), statements
        )
        labels[id(one)] = conclude(evidence, judge_locally(evidence, SCHEMA, model), "local", Calibration()).label
    return labels


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", default="dev")
    arguments.add_argument("--abstracts", type=int, default=8)
    arguments.add_argument("--passes", nargs=3, default=["sentence", "document", "document+redo"])
    options = arguments.parse_args()
    abstracts = list(
        map(abstract, islice(rows(options.data / "dimb_re" / f"{options.split}.jsonl.gz"), options.abstracts))
    )
    documents, (first, second, follow_ups) = [document for document, _ in abstracts], options.passes
    with cached_model() as url:
        runs = {name: run(url, name, documents) for name in options.passes}
    for name, (_, _, replies, malformed, unusable) in runs.items():
        print(f"{name}: of {replies} replies, {malformed} were malformed, and {unusable} still after repair")

    def merged(*names: str) -> tuple[dict[str, list[Candidate]], list, int]:
        found = {d.id: [one for name in names for one in runs[name][0][d.id]] for d in documents}
        return found, abstracts, sum(runs[name][1] for name in names)

    print("| Extraction | True pairs | False pairs | One-to-one P / R | Any-match P / R | Tokens |")
    for names in ([first], [second], [first, second], [follow_ups], [first, follow_ups]):
        measure(" and ".join(names), *merged(*names))
    found, _, tokens = merged(first, follow_ups)
    found = {id_: [one for one in own if not one.rejected] for id_, own in found.items()}
    measure("then the filters", found, abstracts, tokens)
    model = GroundingModel()
    labels = {key: label for d in documents for key, label in verdicts(found[d.id], d, model).items()}
    for name, kept in (("any verdict but unverified", {"supported", "refuted"}), ("supported only", {"supported"})):
        judged = {id_: [one for one in own if labels[id(one)] in kept] for id_, own in found.items()}
        measure(f"then the judge: {name}", judged, abstracts, tokens)


if __name__ == "__main__":
    main()
