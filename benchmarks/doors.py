"""The seconds that each feature's reads take through each door, on a small project and on a large one.

The first run builds both projects in --home, which takes a quarter of an hour and 6 GB. Later runs only read them.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from shlex import split
from typing import Any

import doors_projects
import httpx
import mcp
from anyio.from_thread import start_blocking_portal

from edgeproof.client import Client

from datasets import parser
from harness import Stack, stacks

DOORS = ("first", "command", "api", "client", "mcp", "page", "cypher")
HEADINGS = ("API, first time", "Command", "API", "Client", "MCP", "Page", "Cypher")
SHOWN = """async (address) => {
  const fetching = window.fetch, pause = () => new Promise((resolve) => setTimeout(resolve, 5));
  let open = 0;
  window.fetch = (...given) => (open++, fetching(...given).finally(() => open--));
  document.querySelector("main").remove();
  location.hash = address;
  for (let quiet = 0; quiet < 3; quiet = !open && document.querySelector("main") ? quiet + 1 : 0) await pause();
  window.fetch = fetching;
  return document.querySelector("main").innerText;
}"""
"""Goes to a page, and returns its text once all its requests are answered."""


@dataclass(frozen=True)
class Read:
    """One thing that a person asks, as each door that offers it takes it."""

    name: str
    api: str
    """A path to get, or the name of a query."""
    command: str | None = None
    client: Callable[[Client], object] | None = None
    mcp: tuple[str, dict[str, Any]] | None = None
    page: str | None = None
    cypher: str | None = None


def reads(ids: dict[str, str]) -> list[Read]:
    claim, paper, outcome, load, score = (ids[name] for name in ("claim", "paper", "outcome", "load", "score"))
    stroke, sugar = {"outcome": "stroke", "predicate": "decreases"}, {"outcome": "HbA1c", "predicate": "decreases"}
    edges = "MATCH (:Entity {name: 'drug 0'})-[r]->(o) RETURN o.name, r.verdict"
    ranked = "MATCH (a)-[r]->(:Entity {name: 'stroke'}) RETURN a.name, r.verdict ORDER BY r.evidence_score DESC"
    fibre, question = "/protocols/fibre", "What lowers the risk of stroke?"
    # fmt: off
    return [
        Read("Status", "/status", "status", Client.status),
        Read("Metrics", "/metrics", client=Client.metrics),
        Read("Jobs", "/jobs", "jobs", Client.jobs, page="/jobs"),
        Read("One job", f"/listings/claims?job={load}", client=lambda c: c.job(load), page=f"/job/{load}"),
        Read("One claim", f"/claims/{claim}", f"claim {claim}", lambda c: c.claim(claim), page=f"/claim/{claim}",
             cypher="claim_evidence"),
        Read("An entity's edges", f"/claims/{claim}/neighbourhood", f'query "{edges}"', lambda c: c.query(edges),
             ("cypher", {"query": edges}), cypher=edges),
        Read("Claims, first page", "/listings/claims?sort=any", client=lambda c: list(islice(c.claims(), 50)), page="/claims"),
        Read("Claims by a word", "/listings/claims?sort=any&text=stroke", page="/claims?text=stroke"),
        Read("Claims, all sorted", "/listings/claims?sort=name"),
        Read("Claims by part of a name", "/listings/claims?subject=drug 1", "claims --subject 'drug 1'"),
        Read("Search by names", "/search?text=drug stroke", client=lambda c: c.search("drug stroke")),
        Read("Search by meaning", f"/search?by=meaning&text={question}", client=lambda c: c.search(question, by="meaning"),
             mcp=("search", {"text": question})),
        Read("Ranking", "/rankings?outcome=stroke&predicate=decreases", "rank --outcome stroke --predicate decreases",
             lambda c: list(c.rank(**stroke)), ("rank", stroke), "/rankings?outcome=stroke", ranked),
        Read("Explanation", f"/claims/{claim}/explanation", f"explain {claim}", lambda c: c.explain(claim),
             ("explain", {"claim_id": claim})),
        Read("Forest plot", f"/claims/{claim}/forest"),
        Read("Network", "/rankings/network?outcome=HbA1c&predicate=decreases",
             "rank --outcome HbA1c --predicate decreases --network", lambda c: c.network(**sugar),
             ("rank_network", sugar), "/rankings?outcome=HbA1c&network=true"),
        Read("Documents, first page", "/listings/documents", client=lambda c: list(islice(c.documents(), 50)),
             page="/documents"),
        Read("Documents by a word", "/listings/documents?text=cholesterol", page="/documents?text=cholesterol"),
        Read("One paper's results", f"/readings?document={paper}", client=lambda c: c.reading(paper),
             page=f"/document/{ids['key']}"),
        Read("An extraction's triples", f"/extractions/{ids['extraction']}/mentions", f"extracted {ids['extraction']}",
             lambda c: c.extracted(ids["extraction"])),
        Read("A protocol's screening", f"{fibre}/studies", "protocol studies fibre", lambda c: c.screening("fibre"),
             page="/protocol/fibre/screening"),
        Read("Its grid", f"{fibre}/grid", "protocol grid fibre", lambda c: c.grid("fibre"), page="/protocol/fibre/grid"),
        Read("One cell", f"{fibre}/cell?document={paper}&outcome={outcome}", f"protocol cell fibre {paper} '{outcome}'",
             lambda c: c.cell("fibre", paper, outcome), ("next_cell", {}), "/protocol/fibre/cell"),
        Read("Its findings", f"{fibre}/findings", "protocol findings fibre", lambda c: c.findings("fibre"),
             page="/protocol/fibre"),
        Read("A name", "/name?name=stroke", "name stroke", lambda c: c.name("stroke")),
        Read("Proposed merges", "/merges", "merges", lambda c: c.proposed_merges(lambda note: None)),
        Read("Watches", "/watches", "watch --list", Client.watches),
        Read("Report on one type", "/report?types=STATES", "report STATES", lambda c: c.report(["STATES"]),
             ("report", {"types": ["STATES"]}), "/report?type=STATES"),
        Read("Report on the graph", "/report", "report", Client.report, ("report", {}), "/report"),
        Read("Review queue", "/review-queue", "review", Client.review_queue, page="/review"),
        Read("A sample's accuracy", f"/samples/{ids['sample']}", client=lambda c: c.sample(ids["sample"])),
        Read("Errors", "/errors", "errors", Client.errors),
        Read("An audit", f"/scores/{score}/audit", f"audit {score}", lambda c: c.audit(score), page=f"/audit/{score}"),
        Read("Verdicts by predicate", "verdicts_by_predicate", page="/", cypher="verdicts_by_predicate"),
    ]
    # fmt: on


@contextmanager
def doors_of(stack: Stack, claim: str, wanted: set[str]) -> Iterator[dict[str, Callable[[Any], object]]]:
    """Give a function for each door, which asks and waits for the whole answer. An error is raised."""
    address, key = stack.env["EDGEPROOF_API_URL"], stack.env["EDGEPROOF_API_KEY"]
    named = stack.client.named_queries()
    with ExitStack() as held:
        headers = {"Authorization": f"Bearer {key}"}
        http = held.enter_context(httpx.Client(base_url=f"{address}/v1", headers=headers, timeout=600, trust_env=False))
        if "mcp" in wanted:
            portal = held.enter_context(start_blocking_portal())
            server = {"command": stacks.COMMAND, "args": ["mcp", "--second-reader"], "env": stack.environment}
            agent = held.enter_context(
                portal.wrap_async_context_manager(mcp.Client(mcp.StdioServerParameters(**server)))
            )
        if "page" in wanted:
            from tests import browser

            page = held.enter_context(browser.signed_in(held.enter_context(browser.chromium()), stack, key))
            page.get_by_role("heading", name="By predicate").wait_for(timeout=600_000)
            page.evaluate(SHOWN, "/cypher")

        def api(path: str) -> None:
            query = {"name": path, "parameters": {"negated": True}}  # As the overview asks.
            (http.post("/query", json=query) if path in named else http.get(path)).raise_for_status()

        def tool(asked: tuple[str, dict[str, Any]]) -> None:
            result = portal.call(agent.call_tool, *asked)
            assert not result.is_error, result.content

        def visit(path: str) -> None:
            text = page.evaluate(SHOWN, path)
            assert "cannot be shown" not in text, text

        yield {
            "first": api,
            "api": api,
            "command": lambda words: stack.run(*split(words)),
            "client": lambda call: call(stack.client),
            "mcp": tool,
            "page": visit,
            "cypher": lambda text: stack.cypher(named.get(text, text), claim_id=claim, negated=False),
        }


def cpu_clock(stack: Stack) -> Callable[[], float]:
    """Return a clock of the CPU seconds of the servers, and of this process with all that it started."""
    import psutil

    own, servers = psutil.Process(), stack.home.processes()["supervisor"]

    def spent(process: psutil.Process) -> float:
        try:
            return sum(process.cpu_times()[:4])
        except psutil.Error:
            return 0

    return lambda: sum(map(spent, {one for root in (own, servers) for one in (root, *root.children(True))}))


def measure(stack: Stack, chosen: list[Read], claim: str, wanted: set[str], cpu: bool) -> dict[tuple[str, str], float]:
    found, clock = {}, cpu_clock(stack) if cpu else time.perf_counter
    with ExitStack() as held:
        # Signing in shows the overview, so the first time of each read comes before the other doors are opened.
        for these in ({"first"} & wanted, wanted - {"first"}):
            doors = held.enter_context(doors_of(stack, claim, these))
            for read in chosen:
                for door in (one for one in DOORS if one in these):
                    if asked := getattr(read, "api" if door == "first" else door):
                        ask, started = partial(doors[door], asked), clock()
                        ask()
                        found[read.name, door] = seconds = clock() - started
                        print(f"{stack.home.folder.name}: {read.name}, {door}: {seconds:.2f}", file=sys.stderr)
    return found


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--home", type=Path, default=Path("doors-projects"), help="where the projects are kept")
    arguments.add_argument("--papers", type=int, default=5000, help="in the large project, when it is built")
    arguments.add_argument("--edges", type=int, default=1_000_000, help="likewise")
    arguments.add_argument("--projects", nargs="*", choices=("small", "large"), default=["small", "large"])
    arguments.add_argument("--doors", nargs="+", choices=DOORS, default=DOORS)
    arguments.add_argument("--only", nargs="+", default=[""], help="the reads whose names have one of these words")
    arguments.add_argument("--cpu", action="store_true", help="count all processes' CPU seconds, for a busy machine")
    options = arguments.parse_args()
    ids, results, sizes = doors_projects.build(options.home, options.data, options.papers, options.edges), [], []
    chosen = [one for one in reads(ids) if any(word.lower() in one.name.lower() for word in options.only)]
    for name in options.projects:
        with doors_projects.opened(options.home / name) as stack:
            sizes.append(f"{(now := stack.client.status()).documents:,} papers and {now.claims:,} edges")
            results.append(measure(stack, chosen, ids["claim"], set(options.doors), options.cpu))
    print(f"{'CPU seconds' if options.cpu else 'Seconds'} with {'; with '.join(sizes)}.\n")
    print(f"| Read | {' | '.join(HEADINGS)} |\n" + "|---" * (len(DOORS) + 1) + "|")
    for read in chosen:
        cells = (
            "; ".join(f"{one[read.name, door]:.2f}" for one in results if (read.name, door) in one) for door in DOORS
        )
        print(f"| {read.name} | {' | '.join(cells)} |")
    slow = [f"{name} ({door})" for (name, door), seconds in results[-1].items() if seconds > 1] if results else []
    print(f"\nOver a second on the last project: {', '.join(slow) or 'none'}.")


if __name__ == "__main__":
    main()
