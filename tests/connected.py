"""A project with chat models, outside sources, a webhook and a trace collector, all on loopback."""

import json
from contextlib import contextmanager

from tests import papers, stacks
from tests.outside import ChatServer, Response, Server

PUBMED = """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>4242</PMID><Article>
<ArticleTitle>Lupin and <i>appetite</i>: a randomised trial</ArticleTitle><Abstract>
<AbstractText Label="BACKGROUND">Lupin raises appetite.</AbstractText>
<AbstractText Label="RESULTS">Lupin reduced appetite compared with placebo (p = 0.01).</AbstractText>
</Abstract></Article></MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/lupin</ArticleId>
</ArticleIdList></PubmedData></PubmedArticle></PubmedArticleSet>"""


def library(request):
    about_lupin = "lupin" in str(request.query)
    if request.path == "/pubmed/esearch.fcgi":
        return {"esearchresult": {"idlist": ["4242"] if about_lupin else []}}
    if request.path == "/pubmed/efetch.fcgi":
        other = PUBMED.replace("4242", "5151").replace("Lupin", "Tiger nut").replace("lupin", "tiger")
        return {"4242": PUBMED, "5151": other, "9001": papers.JATS}.get(request.query["id"], "<PubmedArticleSet/>")
    if request.path == "/epmc/search":
        found = [
            {
                "pmid": pmid,
                "title": "Lupin flour",
                "abstractText": "<h4>Results</h4>Lupin lowered appetite (p &lt; 0.05).",
            }
            for pmid in ("4242", "4343")
        ]
        return {"resultList": {"result": found if about_lupin else []}}
    pages = [
        {"url": f"https://{site}/a", "title": "Beans", "content": f"Lupin reduces appetite, says {site}."}
        for site in ("example.com", "ours.example.org")
    ]
    return {"results": pages if about_lupin else []}


def model(request):
    if "Danube" in request.json["messages"][-1]["content"]:  # The question that `doctor` asks.
        return json.dumps({"verdict": "true"})
    if "text" in request.data:
        found = [reply for words, reply in EXTRACTED.items() if words in request.data["text"]]
        return (
            found[0] if found and isinstance(found[0], str) else json.dumps({"triples": [t for r in found for t in r]})
        )
    if "first" in request.data:
        return json.dumps({"same": request.model == "yes-man" or "fonio" in request.data["second"]})
    statement = request.data["statement"]
    if "search questions" in request.json["messages"][0]["content"]:
        return json.dumps({"questions": [f"Is it so that {statement}"]})
    if "Garbled" in statement and not BEHAVE:
        return "Well, who can say?"
    return json.dumps({"verdict": request.model == "yes-man" or "Oslo" not in statement, "passage": 1})


BEHAVE = []
EXTRACTED = {}
"""What the model finds in a text that has these words: triples, or a raw reply."""


@contextmanager
def running(folder):
    refusals = iter([503, 500])
    with (
        ChatServer(model) as chat,
        Server(library) as sources,
        Server(lambda _: Response(status=next(refusals, 200))) as hook,
        Server(lambda _: "") as collector,
        stacks.running(
            folder,
            EDGEPROOF_LLM="openai:careful,openai:yes-man,ollama:careful",
            EDGEPROOF_LLM_BASE_URL=chat.url,
            EDGEPROOF_LLM_PRICES='{"openai:careful": [1, 10]}',
            EDGEPROOF_LLM_CONCURRENCY="2",
            EDGEPROOF_LLM_REQUESTS_PER_MINUTE="1000",
            EDGEPROOF_SOURCES="pubmed,europepmc,searxng",
            EDGEPROOF_PUBMED_URL=f"{sources.url}/pubmed",
            EDGEPROOF_EUROPEPMC_URL=f"{sources.url}/epmc",
            EDGEPROOF_CLINICALTRIALS_URL=f"{sources.url}/ctgov",
            EDGEPROOF_SEARXNG_URL=f"{sources.url}/searx",
            EDGEPROOF_OWN_SOURCES="ours.example.org",
            EDGEPROOF_WEBHOOKS=hook.url,
            EDGEPROOF_WEBHOOK_SECRET="shared",
            OTEL_EXPORTER_OTLP_ENDPOINT=collector.url,
        ) as stack,
    ):
        stack.chat, stack.sources, stack.hook, stack.collector = chat, sources, hook, collector
        stack.behave, stack.extracted = BEHAVE, EXTRACTED
        stack.add({"id": "none", "text": "Nothing of note."})
        yield stack
