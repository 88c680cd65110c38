"""What every format in a registry must do. A new format needs one sample here."""

import gzip
import io
import json
import tarfile

import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure

from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.exports import registry
from edgeproof.core.formats.papers import documents
from edgeproof.core.formats.rows import files
from edgeproof.core.formats.rows.records import Rejection
from tests import papers, records
from tests.core.formats.exporting import exported, written
from tests.core.formats.papers.writing import paragraph, word
from tests.core.formats.reading import read

ROW = {"subject": "urn:x:café", "predicate": "urn:x:lowers", "object": "urn:x:sleep"}
STATEMENT = " ".join(f"<{end}>" for end in ROW.values()) + " .\n"


def workbook():
    book = openpyxl.Workbook()
    book.active.append(list(ROW))
    book.active.append(list(ROW.values()))
    book.save(file := io.BytesIO())
    return file.getvalue()


def pdf():
    figure = Figure(figsize=(12, 8))
    for line, text in enumerate((papers.TITLE, "Methods", papers.METHODS, "Results", papers.RESULT)):
        figure.text(0.05, 0.9 - line / 15, text, size=8)
    figure.savefig(file := io.BytesIO(), format="pdf")
    return file.getvalue()


ROWS = {
    "CSV or TSV": lambda: f"{','.join(ROW)}\n{','.join(ROW.values())}\n".encode(),
    "xlsx": workbook,
    "Parquet": lambda: pd.DataFrame([ROW]).to_parquet(),
    "JSON": lambda: json.dumps([ROW], indent=1).encode(),
    "JSON Lines": lambda: json.dumps(ROW).encode(),
    "Turtle": STATEMENT.encode,
    "N-Triples": STATEMENT.encode,
}
DOCUMENTS = {
    "PDF": pdf,
    "JATS or PubMed XML": papers.JATS.encode,
    "MEDLINE": papers.MEDLINE.encode,
    "RIS": papers.RIS.encode,
    "HTML": papers.HTML.encode,
    "Word": lambda: word(paragraph(papers.TITLE), paragraph(papers.RESULT)),
    "ClinicalTrials.gov's JSON": lambda: json.dumps(records.study(summary=papers.RESULT)).encode(),
    "Markdown": f"# {papers.TITLE}\n\n{papers.RESULT}\n".encode,
    "text": papers.RESULT.encode,
}
JUNK = bytes(range(256))


def each(formats):
    return pytest.mark.parametrize("format_", formats, ids=lambda one: one.name)


@each(files.FORMATS)
def test_a_format_of_rows_reads_a_triple_under_each_ending_and_says_why_it_refuses_junk(format_):
    for ending in format_.endings:
        (row,), rejected = read({f"A{ending.upper()}": ROWS[format_.name]()})
        assert (row.model_dump(include=set(ROW)), rejected) == (ROW, [])
        rows, rejected = read({f"a{ending}": JUNK})
        assert (rows, bool(rejected), all(rejected)) == ([], True, True)


@each(documents.FORMATS)
def test_a_format_of_documents_gives_the_text_under_each_ending_and_names_the_file_that_it_refuses(format_):
    content = DOCUMENTS[format_.name]()
    for ending in format_.endings:
        (document,) = documents.read_documents(content, f"in/teff{ending}")
        assert not isinstance(document, Rejection)
        assert papers.RESULT in document.text
        assert document.file == f"in/teff{ending}"
        assert all(0 <= section.start < section.end <= len(document.text) for section in document.sections)
        assert documents.read_documents(gzip.compress(content), f"in/teff{ending}.gz")[0].text == document.text
        with pytest.raises(InputError, match=f"^junk{ending}"):
            documents.read_documents(JUNK, f"junk{ending}")


@pytest.mark.parametrize("name", registry.FORMATS)
def test_an_export_can_be_read_again_and_leaves_its_file_open(name):
    ending = registry.FORMATS[name].ending
    content = written(name, exported("=café", "decreases", "sleep\tat night", source="PMID:5", passage="It fell."))
    rows, rejected = read({f"a{ending}": content})
    assert rejected == []
    assert {"=café", "It fell."} <= {text for row in rows for text in (row.subject, row.object, row.passage)}
    assert read({f"a{ending}": written(name)}) == ([], [])


def test_no_two_formats_claim_one_ending():
    endings = [ending for one in (*files.FORMATS, *documents.FORMATS) for ending in one.endings]
    assert len(endings) == len(set(endings))


def test_a_tar_is_read_as_the_files_of_rows_in_it():
    def tar(**members):
        with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
            for name, content in members.items():
                (member := tarfile.TarInfo(name)).size = len(content)
                archive.addfile(member, io.BytesIO(content))
        return file.getvalue()

    content = tar(**{"kg/a.csv": ROWS["CSV or TSV"](), "kg/._a.csv": JUNK, "LICENSE": b"Free."})
    (row,), rejected = read({"kg.tgz": content})
    assert (row.subject, rejected) == (ROW["subject"], [])
    assert "no file of triples" in read({"kg.tar.gz": tar(LICENSE=b"Free.")})[1][0]
    assert "not a tar file" in read({"kg.tar": JUNK * 9})[1][0]
    assert read({"kg.tar.gz": content[:-60]})[0] == []
