"""Finding ClinicalTrials.gov's records in files, and asking for them."""

import gzip
import io
import json

import pytest

from edgeproof.core.domain.errors import InputError, UnavailableError
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.literature import fetch_trials
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.formats.registry.files import documents_of, holds_records, records_in
from tests.outside import Response, Server
from tests.records import measure, row, study

FIRST, SECOND = (study(measure("Falls", row(3, 9)), number=f"NCT0999000{n}") for n in (1, 2))
LINES = f"{json.dumps(FIRST)}\r\n\r\n{json.dumps(SECOND)}\r\n"


def found(content, name, options=None):
    stream, options = io.BytesIO(content if isinstance(content, bytes) else content.encode()), options or ReadOptions()
    assert holds_records(stream, name, options)
    return list(documents_of(records_in(stream, name, options), options))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("page.json", json.dumps({"totalCount": 2, "studies": [FIRST, SECOND], "nextPageToken": "x"}, indent=2)),
        ("pages.jsonl", "\n".join(json.dumps({"studies": [one]}) for one in (FIRST, SECOND))),
        ("list.json", json.dumps([FIRST, SECOND]).encode("utf-16")),
        ("lines.jsonl", LINES.encode("utf-8-sig")),
        ("lines.json", LINES),
        ("lines.ndjson.gz", gzip.compress(LINES.encode())),
    ],
    ids=lambda one: one[:12] if isinstance(one, str) else "",
)
def test_every_way_of_saving_records_gives_the_same_documents(name, content):
    alone = [found(json.dumps(one, indent=1), "one.json")[0] for one in (FIRST, SECOND)]
    assert [one.id for one in alone] == ["NCT09990001", "NCT09990002"]
    assert found(content, name) == alone


def test_a_bad_record_is_rejected_with_its_place_and_cause_and_the_others_load():
    unnumbered = {"protocolSection": {"identificationModule": {"nctId": "NCT12"}}}
    untitled = study({"groups": []})
    lines = [json.dumps(FIRST)[:-9], json.dumps(unnumbered), json.dumps(untitled), "7", json.dumps(SECOND)]
    *refused, loaded = found("\n".join(lines), "all.jsonl")
    assert [one.line for one in refused] == [1, 2, 3, 4]
    causes = (
        "not valid JSON",
        "NCT and eight digits",
        "no resultsSection.outcomeMeasuresModule.outcomeMeasures.0.title",
    )
    assert all(cause in one.reason for one, cause in zip(refused, causes, strict=False))
    assert loaded.id == "NCT09990002"


def test_other_json_is_not_taken_for_records():
    row_ = json.dumps({"id": "a", "text": 'It has a "protocolSection": here.'})
    assert not holds_records(io.BytesIO(row_.encode()), "rows.jsonl", ReadOptions())
    with pytest.raises(InputError, match="classic API is not read"):
        read_documents(b'{"FullStudiesResponse": {"FullStudies": [{"Study": {"ProtocolSection": {}}}]}}', "old.json")


def test_a_record_with_no_results_says_so_and_a_copy_without_them_says_that():
    options = ReadOptions()
    waiting, cut = study(status="RECRUITING", number="NCT09990002"), study(number="NCT09990003") | {"hasResults": True}
    documents = found(json.dumps([study(), waiting, cut]), "some.json", options)
    assert [one.registration.is_unreported for one in documents] == [True, False, False]
    assert "no results, and the trial is completed. It counts as missing evidence" in options.notes[0]
    assert options.notes[1] == "NCT09990002: The record has no results, and the trial is recruiting."
    assert "this copy lacks them" in options.notes[2]


def test_fetching_follows_short_and_empty_pages_and_former_numbers():
    renamed = json.loads(json.dumps(SECOND))
    renamed["protocolSection"]["identificationModule"]["nctIdAliases"] = ["NCT09990009"]
    pages = {
        None: {"studies": [FIRST], "nextPageToken": "a"},
        "a": {"studies": [], "nextPageToken": "b"},
        "b": {"studies": [renamed]},
    }
    numbers, turns = ["NCT09990001", "NCT09990009", "NCT09990404"], []
    with Server(lambda request: pages[request.query.get("pageToken")]) as server:
        first, second, absent = fetch_trials(server.url, numbers, lambda: turns.append(1))
    assert (first.fields, second.fields) == (FIRST, renamed)
    assert (absent.file, absent.reason) == ("NCT09990404", "ClinicalTrials.gov has no such record")
    assert [(one.path, one.query["filter.ids"]) for one in server.requests] == [("/studies", ",".join(numbers))] * len(
        turns
    )


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Response("Slow down", 429), "HTTP 429"),
        (Response("<html>Back soon</html>"), "JSONDecodeError"),
        ({"studies": [], "nextPageToken": "again"}, "its pages do not end"),
    ],
)
def test_a_failed_request_is_not_a_missing_record(reply, cause):
    with Server(lambda _: reply) as server, pytest.raises(UnavailableError, match=cause):
        fetch_trials(server.url, ["NCT09990001"], lambda: None)


def test_a_refused_request_gives_the_registrys_cause():
    with Server(lambda _: Response("Item 1 in `filter.ids` has incorrect format", 400)) as server:
        (refused,) = fetch_trials(server.url, ["NCT00000000"], lambda: None)
    assert refused.reason.endswith("has incorrect format")
