"""Network meta-analysis beside netmeta: agreement on published networks, and speed on a large made-up one.

`networks/` in the data folder has each network as rows of arms, and netmeta's figures for them.
"""

import argparse
import csv
import io
import math
import random
import resource
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from edgeproof.core.domain.verdict import NUMBERS, Attestation, Question
from edgeproof.core.formats.rows.fields import TripleRow, checked
from edgeproof.core.formats.rows.records import Rejection
from edgeproof.core.formats.rows.triples import read_triples
from edgeproof.core.synthesis.network.comparisons import Comparison
from edgeproof.core.synthesis.network.estimates import against
from edgeproof.core.synthesis.network.evidence import evidence_graph
from edgeproof.core.synthesis.network.network import fit_network
from edgeproof.core.synthesis.network.splitting import split_of, splits

QUESTION = Question("the outcome", "decreases")
NETMETA = """
suppressMessages(library(netmeta))
arms <- read.csv(commandArgs(TRUE)[1])
pairs <- pairwise(treatment, event = events, n = total, studlab = source, data = arms, sm = "OR")
cat("before", sum(proc.time()[1:2]), "\\n")
flush(stdout())
took <- system.time(fit <- netmeta(pairs, reference.group = "placebo"))
cat("took", sum(took[1:2]), "\\n")
cat(paste(fit$trts, fit$TE.random[, "placebo"]), sep = "\\n")
"""


def comparisons_in(text: bytes) -> Iterator[Comparison]:
    """Yield a comparison for each pair of arms, as `ingest` reads the file."""
    for record in read_triples([("arms.csv", io.BytesIO(text))]):
        for found in [record] if isinstance(record, Rejection) else checked(TripleRow, [record]):
            if isinstance(found, Rejection):
                raise SystemExit(found.reason)
            row, source = found[1], found[1].source or ""
            one = Attestation(source, source, "supports", facts=row.facts, control=row.comparator, judge=NUMBERS)
            yield Comparison(row.subject, row.comparator, (one,))


def rows_of(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def agreement(folder: Path) -> None:
    """Print the largest differences from netmeta. Its splits are by DerSimonian and Laird."""
    expected, sides = defaultdict(list), rows_of(folder / "direct_and_indirect.csv")
    for row in rows_of(folder / "expected.csv"):
        expected[row["set"], row["tau_method"]].append(row)
    print(f"{'network':20} tau2  effects  P-scores  Q        split    split's p")
    for (name, method), rows in expected.items():
        comparisons = comparisons_in((folder / f"{name}.csv").read_bytes())
        (part,) = fit_network(comparisons, QUESTION, "DL" if method == "DL" else "REML").parts
        p_scores, effects = part.p_scores(True), [(part.effect(row["treatment"], "placebo"), row) for row in rows]
        limits = max(
            abs(getattr(e, key) / float(row[key]) - 1)
            for e, row in effects
            for key in ("estimate", "ci_low", "ci_high")
        )
        ranks = max(abs(p_scores[row["treatment"]] - float(row["p_score_if_lower_is_better"])) for row in rows)
        q = max(
            abs(own.q / float(rows[0][key]) - 1) for own, key in ((part.q, "q"), (part.q_between, "q_between_designs"))
        )
        line = f"{name:20} {method:5} {limits:.4%}  {ranks:.6f}  {q:.4%}"
        if method == "DL":
            found = [(split_of(part, *row["comparison"].split(":")), row) for row in sides if row["set"] == name]
            apart = max(
                abs(getattr(s, key).estimate / float(row[key]) - 1)
                for s, row in found
                for key in ("direct", "indirect")
            )
            line += f"  {apart:.4%}  {max(abs((s.p_value or 0) - float(row['p'])) for s, row in found):.6f}"
        print(line)


def made_up(treatments: int, trials: int) -> bytes:
    """Return rows of arms. Half the trials have a placebo, and one in seven has three or four arms."""
    rng, lines = random.Random(0), ["source,treatment,outcome,design,measure,events,total"]
    effects = {f"drug{at:03}": rng.gauss(-0.3, 0.3) for at in range(treatments - 1)}
    for trial in range(trials):
        size = rng.choices((2, 3, 4), (86, 12, 2))[0]
        baseline, people = rng.gauss(-1, 0.5), rng.randint(40, 400)
        for name in (["placebo"] * (trial % 2) + rng.sample(sorted(effects), size))[:size]:
            risk = 1 / (1 + math.exp(-baseline - effects.get(name, 0) - rng.gauss(0, 0.15)))
            events = max(sum(rng.random() < risk for _ in range(people)), 1)
            lines.append(f"Trial {trial},{name},relapse,rct,OR,{events},{people}")
    return "\n".join(lines).encode()


def _megabytes(who: int) -> int:
    return resource.getrusage(who).ru_maxrss >> 10


def speed(text: bytes) -> dict[str, float]:
    """Print the CPU time of each step, and return the effects against placebo by DerSimonian and Laird."""
    last = time.process_time()

    def done(step: str) -> None:
        nonlocal last
        print(f"{step:58} {time.process_time() - last:6.2f} s  {_megabytes(resource.RUSAGE_SELF):5} MB at most")
        last = time.process_time()

    comparisons = list(comparisons_in(text))
    done("reading the rows")
    (part,) = fit_network(comparisons, QUESTION).parts
    done("choosing the results and fitting, by REML")
    shown = part.league(), part.p_scores(True), splits(part)
    done(f"the league table, P-scores and {len(shown[2]):,} splits")
    estimates = against(part)
    done(f"contributions and certainty of {len(estimates)} estimates")
    from edgeproof.gnn.ranker import Ranker

    ranker = Ranker()
    done("(loading the network, which the API does once)")
    ranker.score_estimates(evidence_graph(part, estimates))
    done("their scores")
    (part,) = fit_network(comparisons, QUESTION, "DL").parts
    return {name: part.contrast(name, "placebo").value for name in part.treatments}


def netmeta_speed(rscript: str, text: bytes, seconds: int, ours: dict[str, float]) -> None:
    """Print the CPU time of `netmeta()` alone, by its default method, or a lower bound if it is stopped."""
    with tempfile.TemporaryDirectory() as folder:
        (arms := Path(folder, "arms.csv")).write_bytes(text)
        (script := Path(folder, "fit.R")).write_text(NETMETA)
        run = subprocess.run(
            [rscript, script, arms],
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
        )
    said = {name: float(figure) for name, figure in map(str.split, run.stdout.splitlines())}
    if "before" not in said:
        raise SystemExit("R did not reach the fit. It needs the package netmeta.")
    used, memory = resource.getrusage(resource.RUSAGE_CHILDREN), _megabytes(resource.RUSAGE_CHILDREN)
    if "took" not in said:
        print(
            f"netmeta() had not ended after {used.ru_utime + used.ru_stime - said['before']:.0f} s, {memory} MB at most"
        )
        return
    apart = max(abs(math.expm1(said[name] - value)) for name, value in ours.items())
    print(f"netmeta() took {said['took']:.1f} s, {memory} MB at most. The odds ratios differ by at most {apart:.6%}")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the folder that holds the data sets")
    arguments.add_argument("--treatments", type=int, default=100)
    arguments.add_argument("--trials", type=int, default=2000)
    arguments.add_argument("--rscript", help="the Rscript that has netmeta, to time it too")
    arguments.add_argument("--seconds", type=int, default=180, help="the CPU time after which R is stopped")
    given = arguments.parse_args()
    agreement(given.data / "networks")
    ours = speed(text := made_up(given.treatments, given.trials))
    if given.rscript:
        netmeta_speed(given.rscript, text, given.seconds, ours)


if __name__ == "__main__":
    main()
