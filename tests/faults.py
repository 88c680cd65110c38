"""A workload, run once undisturbed and once while its processes are killed at random."""

import random
import threading
import time
from functools import partial
from itertools import cycle, islice

import neo4j
import psutil

from edgeproof.client import ApiError, models
from tests.stacks import eventually, write_rows

VICTIMS = ("model", "redis", "neo4j", "api", "io", "sweeper")
_IN_TURN = (*VICTIMS, *("redis", "io", "sweeper", "api", "model") * 2, *("redis", "io", "sweeper") * 2)
_IN_TURN += ("neo4j", "api", "redis")
"""Of 25 kills, those that are slow to start again take fewer: Neo4j two, and the model worker three."""
_VOLATILE = ("verdict_at", "verdict_input")
PATIENCE = 600
PAPER = """<article><front><article-meta><article-id pub-id-type="doi">10.1000/{0}</article-id>
<title-group><article-title>{0} and nausea: a randomised trial</article-title></title-group><abstract>
<sec><title>Methods</title><p>We randomly assigned 200 adults to {0} (n = 100) or placebo (n = 100).</p></sec>
<sec><title>Results</title><p>The rate of nausea was lower with {0} than with placebo (10/100 vs 30/100; p = 0.001).
Sleep was also recorded.</p></sec></abstract></article-meta></front></article>"""
EDGES = """MATCH (a)-[r]->(b) WHERE a.name STARTS WITH 'grain' AND NOT type(r) STARTS WITH 'EDGEPROOF_'
RETURN a.name AS subject, type(r) AS type, b.name AS object, properties(r) AS r,
  COUNT { MATCH (x:EdgeproofAttestation) WHERE x.id STARTS WITH r.claim_id } AS attestations,
  COUNT { MATCH (d:EdgeproofDocument {id: a.name}) } AS documents
ORDER BY subject, type, object"""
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
        time.sleep(0.5)

    return eventually(attempt, PATIENCE)[0]


def _correct(client, paper, **fields):
    """Makes a correction, unless an attempt whose answer was lost has made it. Returns its id."""
    made = [one for one in client.reading(paper).corrections if one.action == fields["action"]]
    return (made or [client.correct(models.Correction(document=paper, **fields)).correction])[0].id


def steps(stack, folder, number):
    """Returns one round's steps. Each can be repeated, and every name starts with `grain`."""
    client, names = stack.client, [f"grain{number}x{n}" for n in range(12)]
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
    file = write_rows(folder / "rows.jsonl", rows[:9] + about)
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
    direct = "MERGE (a:Food {name: $name}) MERGE (b:Outcome {name: 'weight'}) MERGE (a)-[:LOWERS]->(b)"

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
    """Returns the edges, the readings and the provenance, without what depends on when each thing happened."""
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
    return {"edges": edges, "readings": readings, "provenance": stack.cypher(PROVENANCE)}


def undisturbed(stack, folder, rounds):
    """Returns the graph that results when nothing is killed, and empties the project for the run that is to match it.

    The project must be one that no other test has given documents, weights or a calibration.
    """
    graph, _ = work(stack, folder, rounds)
    stack.client.unwatch(["*"], remove=True)
    stack.client.unlink_provenance()
    persistently(lambda: stack.cypher("MATCH (n) WHERE NOT n:EdgeproofValue DETACH DELETE n"))
    return graph


def _all_back(stack):
    """Whether every process runs, and each worker has been heard from since it started."""
    time.sleep(0.3)
    running = stack.home.processes()
    heard = {int(one.name.rpartition(":")[2]) for one in stack.client.status().processes}
    return len(running) == 7 and all(running[name].pid in heard for name in ("model", "io", "sweeper"))


def work(stack, folder, rounds, kills=0, seed=0, progress=lambda killed: None):
    """Returns the graph that results, and who was killed. Each kill comes within 0.4 s of the start of a step."""
    chance, killed = random.Random(seed), []
    victims = sorted(islice(cycle(_IN_TURN), kills))
    persistently(lambda: stack.client.watch(models.WatchOptions(types=["LOWERS"])))

    def kill(name, delay):
        time.sleep(delay)
        process = eventually(lambda: stack.home.processes().get(name), PATIENCE)
        try:
            process.kill()
            killed.append(name)
        except psutil.NoSuchProcess:
            kill(name, 0)

    for number in range(rounds):
        todo, killers = steps(stack, folder, number), []
        moments = [(name, chance.choice(todo), chance.uniform(0, 0.4)) for name in victims[number::rounds]]
        for step in todo:
            for name, _, delay in (moment for moment in moments if moment[1] is step):
                killers.append(threading.Thread(target=kill, args=(name, delay)))
                killers[-1].start()
            persistently(step)
        for killer in killers:
            killer.join()
        eventually(lambda: persistently(partial(_all_back, stack)), PATIENCE)
        progress(killed)
    return final_graph(stack, rounds), killed
