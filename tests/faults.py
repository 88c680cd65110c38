"""A workload, run once while its processes are killed, and once undisturbed."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, takewhile

import neo4j

from edgeproof.client import ApiError, models
from tests import kills, reviews
from tests.kills import PATIENCE
from tests.stacks import eventually, write_rows

SETTINGS = {"EDGEPROOF_LEASE_SECONDS": "2", "EDGEPROOF_MAX_ATTEMPTS": "10"}
"""Work is taken over soon. Kills are aimed at it, so one piece may need more than the usual five attempts."""
WRITERS = 3
"""Rounds that run at once, so that some go on while another waits for a lease to lapse."""
REVIEW, LDL = reviews.PROTOCOL["name"], "LDL cholesterol"
TRIAL_EVERY = 3
_VOLATILE = ("verdict_at", "verdict_input")
PAPER = """<article><front><article-meta><article-id pub-id-type="doi">10.1000/{0}</article-id>
<title-group><article-title>{0} and nausea: a randomised trial</article-title></title-group><abstract>
<sec><title>Methods</title><p>We randomly assigned 200 adults to {0} (n = 100) or placebo (n = 100).</p></sec>
<sec><title>Results</title><p>The rate of nausea was lower with {0} than with placebo (10/100 vs 30/100; p = 0.001).
Sleep was also recorded.</p></sec></abstract></article-meta></front></article>"""
EDGES = """MATCH (a)-[r]->(b) WHERE NOT type(r) STARTS WITH 'EDGEPROOF_'
RETURN a.name AS subject, type(r) AS type, b.name AS object, properties(r) AS r,
  COUNT { MATCH (x:EdgeproofAttestation) WHERE x.id STARTS WITH r.claim_id } AS attestations,
  COUNT { MATCH (d:EdgeproofDocument {id: a.name}) } AS documents
ORDER BY subject, type, object"""
JUDGED = "MATCH (:Food {name: $name})-[r:LOWERS {verdict_state: 'done'}]->() RETURN r.verdict"
PROVENANCE = """MATCH (c:EdgeproofClaim)-[:EDGEPROOF_HAS_VERDICT {current: true}]->(v)
RETURN c.subject AS subject, c.object AS object, v.verdict AS verdict, v.id = c.verdict_id AS is_current,
  COUNT { (c)-[:EDGEPROOF_STATED_BY]->() } AS statements,
  COUNT { MATCH (past:EdgeproofVerdict) WHERE past.id STARTS WITH c.id + '/' }
    - COUNT { (v)-[:EDGEPROOF_FOLLOWS*0..]->()<-[:EDGEPROOF_HAS_VERDICT]-(c) } AS unlinked_history,
  COLLECT {
    MATCH path = (v)-[:EDGEPROOF_RESTS_ON|EDGEPROOF_SETS_ASIDE]->(result)-[*1..3]->(last)
    WITH reduce(text = '', r IN relationships(path) | text + type(r) + ' ') + coalesce(last.text, last.name, last.id)
      + ' ' + coalesce(toString(result.effect_estimate), '') AS way
    RETURN way ORDER BY way
  } AS paths
ORDER BY subject, object"""


def persistently(do, passing=(neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError)):
    """As a careful program would: repeat a call until it is accepted. A refusal of the call itself is a fault."""

    def attempt():
        try:
            return [do()]
        except ApiError as error:
            if error.status not in (None, 503):
                raise
        except passing:
            pass

    return eventually(attempt, PATIENCE)[0]


def _correct(client, paper, **fields):
    """Makes a correction, unless an attempt whose answer was lost has made it. Returns its id."""
    made = [one for one in client.reading(paper).corrections if one.action == fields["action"]]
    return (made or [client.correct(models.Correction(document=paper, **fields)).correction])[0].id


class _Watched:
    """A client that lists its open calls. Waiting for a job is mostly sleep, and is not among them."""

    def __init__(self, client):
        self._client, self.calls, self.wait = client, {}, client.wait

    def __getattr__(self, name):
        def call(*arguments, **options):
            self.calls[mark := object()] = name
            try:
                return getattr(self._client, name)(*arguments, **options)
            finally:
                del self.calls[mark]

        return call


def _review_steps(client, folder, number):
    """Returns the steps that add a trial to the review, and confirm one of its results."""
    author = "Ab" + "".join("klmnprstvz"[int(digit)] + "a" for digit in str(number))
    text = reviews.paper(author, (3.0 + number % 7 / 20, 3.6), (8 + number % 5, 5), 40 + number)
    (file := folder / f"sorghum{number}.md").write_text(text, encoding="utf-8")

    def answer():
        if client.cell(REVIEW, file.name, LDL).cell.open:
            client.answer(REVIEW, models.CellAnswer(document=file.name, outcome=LDL, candidate="1"))

    return [
        lambda: client.wait(client.add([file]), until="stored"),
        lambda: client.wait(client.save_protocol(reviews.PROTOCOL).job),
        answer,
    ]


def steps(stack, client, folder, number):
    """Returns one round's steps. Each can be repeated."""
    names = [f"grain{number}x{n}" for n in range(12)]
    documents = [
        {
            "id": name,
            "text": f"{name} {'lowered' if n % 3 else 'raised'} weight (p = 0.01).",
            "design": "rct",
            "participants": 50 + n,
        }
        for n, name in enumerate(names)
    ]
    rows = [{"subject": name, "predicate": "decreases", "object": "weight", "source": name} for name in names]
    food, paper = f"grain{number}tea", f"10.1000/grain{number}tea"
    about = [{"subject": food, "predicate": "decreases", "object": outcome} for outcome in ("nausea", "insomnia")]
    file = write_rows(folder / f"rows{number}.jsonl", rows[:9] + about)
    (article := folder / f"{food}.nxml").write_text(PAPER.format(food))
    unread = {
        "intervention": food,
        "outcome": "insomnia",
        "measure": "RR",
        "estimate": 2,
        "ci_low": 1.6,
        "ci_high": 2.5,
    }
    add = partial(_correct, client, paper, action="add", values=unread, quote="Sleep was also recorded.")
    rate = partial(_correct, client, paper, action="study", values={"concealment": "high"})
    direct = "MATCH (b:Outcome {name: 'weight'}) MERGE (a:Food {name: $name}) MERGE (a)-[:LOWERS]->(b)"

    def undo():
        if not next(one for one in client.reading(paper).corrections if one.action == "study").undone_by:
            client.undo_correction(rate())

    return [
        lambda: client.ingest([file]),
        lambda: client.add_documents(documents),
        *[client.link_provenance] * (number == 1),  # What is stored by then is linked at once, the rest as it comes.
        lambda: client.write(rows[9:11], idempotency_key=names[0]),
        lambda: stack.cypher(direct, name=names[11]),
        lambda: client.wait(client.add([article]), until="stored"),
        lambda: client.wait(client.read([paper])),
        add,
        rate,
        *[undo] * (number % 2),
        *(() if number % TRIAL_EVERY else _review_steps(client, folder, number)),
        lambda: eventually(lambda: stack.cypher(JUDGED, name=names[11]), PATIENCE),
    ]


def _settled(stack, rounds):
    now = stack.client.status()
    if now.waiting["failed"]:
        raise AssertionError(stack.client.failures())
    unfinished = stack.cypher("MATCH (j:EdgeproofJob {state: 'running'}) RETURN j.id")
    watched = stack.cypher("MATCH ()-[r:LOWERS {verdict_state: 'done'}]->() RETURN r.claim_id")
    time.sleep(0.5)
    return not unfinished and not any(now.waiting.values()) and len(watched) == rounds


def final_graph(stack, rounds):
    """Returns the edges, the readings, the review and the provenance, without what depends on when each thing happened."""
    eventually(lambda: persistently(partial(_settled, stack, rounds)), PATIENCE)
    edges = stack.cypher(EDGES)
    for row in edges:
        # A watched claim's id names the user's nodes, whose numbers differ from run to run.
        for name in (*_VOLATILE, *["claim_id"] * (row["type"] == "LOWERS")):
            row["r"].pop(name, None)
    papers = [f"10.1000/grain{number}tea" for number in range(rounds)]
    readings = [
        one.model_dump(exclude={"corrections": {"__all__": {"id", "at"}}}) for one in stack.client.readings(papers)
    ]
    review = [stack.client.screening(REVIEW), stack.client.grid(REVIEW), stack.client.findings(REVIEW)]
    review = [one.model_dump(exclude={"version"}) for part in review for one in part]
    return {"edges": edges, "readings": readings, "review": review, "provenance": stack.cypher(PROVENANCE)}


def _work(stack, client, folder, goes_on):
    """Does rounds for as long as `goes_on` says so of their number, and returns how many it did."""
    numbers, taking = takewhile(goes_on, count()), threading.Lock()

    def write(_):
        for done in count():
            with taking:
                if (number := next(numbers, None)) is None:
                    return done
            for step in steps(stack, client, folder, number):
                persistently(step)

    # With no constraint, writers that merged this node at the same moment would each make one.
    persistently(lambda: stack.cypher("MERGE (:Outcome {name: 'weight'})"))
    persistently(lambda: stack.client.watch(models.WatchOptions(types=["LOWERS"])))
    with ThreadPoolExecutor(WRITERS) as pool:
        try:
            return sum(pool.map(write, range(WRITERS)))
        finally:
            numbers = iter(())


def disturbed(stack, folder, how_many, seed=0, progress=lambda killed: None):
    """Works until the kills are made. Returns the graph that results, the number of rounds, and the kills.

    The project must be one that no other test has given documents, weights or a calibration.
    """
    client, killed, ended = _Watched(stack.client), [], threading.Event()
    killer = kills.Killer(stack, client.calls)
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(_work, stack, client, folder, lambda number: number < WRITERS or not ended.is_set())
        try:
            for volley in takewhile(lambda _: not work.done(), kills.volleys(how_many, seed)):
                killed += killer.fire(volley)
                progress(killed)
        finally:
            ended.set()
    return final_graph(stack, work.result()), work.result(), killed


def undisturbed(stack, folder, rounds):
    """Empties the project, and returns the graph that results from so many rounds when nothing is killed."""
    stack.client.wait(stack.client.remove_protocol(REVIEW))
    stack.client.unwatch(["*"], remove=True)
    stack.client.unlink_provenance()
    persistently(lambda: stack.cypher("MATCH (n) WHERE NOT n:EdgeproofValue DETACH DELETE n"))
    _work(stack, stack.client, folder, lambda number: number < rounds)
    return final_graph(stack, rounds)
