"""What a job tells the user about files and rows that loaded."""

from tests.claims import edges, triple
from tests.core.formats.papers.writing import jats, paragraph, word, zipped


def test_a_guessed_encoding_is_noted_and_can_be_given(stack, tmp_path):
    (file := tmp_path / "greek.csv").write_bytes("s,p,o\nDurum bran,holds,β-glucan\n".encode("windows-1253"))
    assert "â-glucan" in stack.run("ingest", file).stderr.partition("Note: ")[2]
    assert "Note" not in stack.run("ingest", file, "--encoding", "windows-1253").stderr
    assert [edge["object"] for edge in edges(stack, "Durum bran")] == ["â-glucan", "β-glucan"]
    (text := tmp_path / "greek.txt").write_bytes("Einkorn bran holds β-glucan.".encode("windows-1253"))
    assert "â-glucan" in stack.client.wait(stack.client.add([text])).notes[0]
    again = stack.client.wait(stack.client.add([text], encoding="windows-1253"))
    assert again.notes == ["greek.txt replaced the stored document of that name."]
    assert "β-glucan" in stack.client.document("greek.txt").text
    assert "no encoding named" in stack.run("add", text, "--encoding", "greekish", status=1).stderr


def test_a_zip_loads_its_papers_names_its_bad_files_and_notes_an_article_with_no_body(stack, tmp_path):
    members = {
        "in/canahua.docx": word(paragraph("Canahua is a small seed.")),
        "bare.nxml": jats(""),
        "bad.pdf": "Sign in",
    }
    (file := tmp_path / "papers.zip").write_bytes(zipped(members))
    job = stack.client.wait(stack.client.add([file]))
    assert (job.loaded, [one.file for one in stack.client.rejections(job.id)]) == (2, ["bad.pdf"])
    assert "small seed" in stack.client.document("canahua.docx").text
    assert job.notes[0].startswith("bare.nxml has no body")


def test_a_row_whose_measure_is_unknown_loads_with_a_note(stack, tmp_path):
    (file := tmp_path / "arr.csv").write_text("subject,predicate,object,measure,estimate\nAvens,decreases,ague,ARR,3\n")
    job = stack.client.wait(stack.client.ingest([file]))
    (note,) = job.notes
    assert (job.loaded, job.rejected) == (1, 0)
    assert note.startswith("arr.csv line 2: the measure 'ARR' is not known")


def test_a_concept_takes_the_id_of_its_one_gene_and_none_of_a_family(stack, tmp_path):
    (file := tmp_path / "semmed.csv").write_text(
        "PREDICATION_ID,PMID,PREDICATE,SUBJECT_CUI,SUBJECT_NAME,OBJECT_CUI,OBJECT_NAME\n"
        "1,71,INHIBITS,C9901|99055,Madeupin|MUP1,C9902|99056|99057,Fakases|FK1|FK2\n"
    )
    stack.client.wait(stack.client.ingest([file]))
    query = "MATCH (s:Entity {name: 'Madeupin'})-->(o:Entity) RETURN s.identifiers AS gene, o.identifiers AS family"
    (found,) = stack.cypher(query)
    assert "NCBIGene:99055" in found["gene"]
    assert not any(name.startswith("NCBIGene") for name in found["family"] or ())


def test_a_question_finds_claims_by_meaning(stack):
    stack.write(triple("psyllium husk", "decreases", "LDL"), triple("Jon Doe", "birthPlace", "Visby"))
    found = [
        claim.subject for claim in stack.client.search("Does any fibre lower cholesterol?", by="meaning", limit=100)
    ]
    assert "psyllium husk" in found
    assert "Jon Doe" not in found


def test_check_takes_a_kgx_nodes_file_beside_its_edges(stack, tmp_path):
    (nodes := tmp_path / "nodes.tsv").write_text(
        "id\tcategory\tname\nMADEUP:1\tbiolink:Drug\tquorvalin\nMADEUP:2\tbiolink:Disease\tglint fever\n"
    )
    (found := tmp_path / "edges.tsv").write_text("subject\tpredicate\tobject\nMADEUP:1\tbiolink:treats\tMADEUP:2\n")
    (result,) = stack.rows("check", found, nodes)
    assert (result["subject"], result["object"]) == ("quorvalin", "glint fever")
