"""`edgeproof demo`."""

import sys
from importlib.resources import files
from pathlib import Path

import typer

from edgeproof.client import models
from edgeproof.services.cli.commands.inputs import prepare, show_results
from edgeproof.services.cli.commands.rankings import show_ranking
from edgeproof.services.cli.output import Format, FormatOption, say, show
from edgeproof.services.cli.session import connect, follow, went_well

commands = typer.Typer()
TRY = "MATCH (a)-[r:decreases]->(b) RETURN a.name, b.name, r.verdict, r.effect_conclusion, r.evidence_grade"
SAMPLE = "The demo holds a few studies of each, and is no review. Each row grades only these:"


def _rests_on(row: models.Explanation) -> str:
    """Return the studies behind a row, each with its kind of data and its people."""

    def told(study: models.Study) -> str:
        kind = "published figures" if study.confirmed else "a model-written summary"
        kind = f"a meta-analysis of {count} trials" if (count := study.facts.get("studies")) else kind
        return ", ".join(filter(None, (study.name, kind, study.facts.get("population"))))

    counted = (study for study in row.studies if study.role != "left out")
    return "; ".join(map(told, counted)) or "nothing: the demo has no study of it"


@commands.command()
def demo(how: FormatOption = Format.table) -> None:
    """Run the whole job on a small example about diet."""
    client, example = connect(), Path(str(files("edgeproof.examples"))) / "diet"
    say("Adding published trial results and model-written summaries of diet trials, and checking claims on them.\n")
    prepared = prepare(client, [example / "trials.jsonl"], None)
    prepared &= went_well(client, follow(client, client.ingest([example / "results.csv"]), "done"))
    job = follow(client, client.check([example / "claims.csv"]), "done")
    if client.me().role == "admin":
        client.link_provenance()
        say("Provenance is now linked, for Cypher and Neo4j Browser. `edgeproof provenance unlink` undoes that.\n")
    if how is Format.table:
        show_results(client, job.id, how)
        print("\nHow sure are we?\n", flush=True)
    show_ranking(client, "LDL cholesterol", "decreases", how)
    if how is Format.table:
        print(f"\n{SAMPLE}\n", flush=True)
        rows = (client.explain(row.claim_id) for row in client.rank("LDL cholesterol", "decreases"))
        show([{"subject": row.subject, "rests on": _rests_on(row)} for row in rows], how, ("subject", "rests on"))
    print(
        f'\nEvery verdict is on an edge. Try:\n\n  edgeproof query "{TRY}"\n'
        '  edgeproof rank --outcome "death from any cause" --predicate decreases',
        file=None if how is Format.table else sys.stderr,
    )
    raise typer.Exit(0 if went_well(client, job) and prepared else 1)
