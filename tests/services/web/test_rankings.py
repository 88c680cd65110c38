import csv

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser import card, downloaded, press
from tests.services.web.studies import trial

RANKING = "/#/rankings?outcome=ankle swelling&predicate=decreases"


@pytest.fixture(scope="module", autouse=True)
def _swelling(stack):
    stack.write(
        trial("arracacha", "ankle swelling", "a1", -0.5, year=2022),
        trial("arracacha", "ankle swelling", "a2", 0.5, year=1999),
        trial("pepino", "ankle swelling", "p1", 0.6, "increases"),
        trial("mauka", "ankle swelling", "m1", -1, design="animal", participants=20),
        trial("achira", "ankle swelling", "c1", -0.4, comparator="lucuma"),
        trial("methylhydroxypropylcellulose/carboxymethylcellulose", "Ankle-swelling", "h1", 0.0),
    )
    stack.settle()


def row(page, subject):
    return page.locator("table.findings tr", has_text=subject)


@pytest.mark.parametrize(
    ("subject", "filter_", "finding", "stored"),
    [("pepino", "", "opposite effect", "supported"), ("arracacha", "&since=2010", "supported", "conflicting")],
)
def test_a_row_leads_to_the_same_question_and_filter(page, subject, filter_, finding, stored):
    page.goto(RANKING + filter_)
    expect(row(page, subject).locator(".badge")).to_have_text(finding)
    row(page, subject).get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{subject} decreases ankle swelling")
    expect(page.locator("header .badge")).to_have_text(finding)
    expect(card(page, "Studies").locator("tbody tr")).to_have_count(1)
    page.locator("header").get_by_role("link").click()
    expect(page.locator("header .badge")).to_have_text(stored)


@pytest.mark.parametrize("width", [375, 1280])
def test_nothing_is_cut_off_or_overlaps(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    for address, heading in ((RANKING, "Rankings"), ("/#/jobs", "Jobs"), ("/#/audits", "Audits")):
        page.goto(address)
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        too_wide = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.innerText)"
        assert page.locator(".places, td, .wide, .card:not(:has(img.plot))").evaluate_all(too_wide) == []


def test_the_table_fits_a_phone_counts_no_animals_as_people_and_is_downloaded(stack, page, tmp_path):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(RANKING)
    expect(row(page, "mauka").locator("[data-heading=Evidence]")).to_have_text("1 studyin animals")
    expect(row(page, "achira").locator("[data-heading=Evidence]")).to_contain_text("200 people")
    assert page.locator("table.findings").evaluate("table => table.getBoundingClientRect().right") <= 375
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    expect(page.get_by_role("img", name="Chart")).to_be_attached()
    stack.client.save_chart(tmp_path / "chart.svg", "ankle swelling", "decreases")
    assert "achira against lucuma:" not in (tmp_path / "chart.svg").read_text()  # There is one outcome, spelt two ways.
    assert "achira against lucuma" in (tmp_path / "chart.svg").read_text()

    with downloaded(page, "Studies as CSV").open(encoding="utf-8-sig") as file:
        assert {one["source"] for one in csv.DictReader(file)} == {"a1", "a2", "p1", "m1", "c1", "h1"}
    for label in ("For RevMan", "For netmeta"):
        with downloaded(page, label).open(encoding="utf-8-sig") as file:
            assert {"a1", "a2"} <= {one["source"] for one in csv.DictReader(file)}
    with downloaded(page, "Download workbook").open("rb") as file:
        assert openpyxl.load_workbook(file)["findings"].max_row == 1 + 5


def test_rows_are_grouped_by_class_and_a_class_opens(stack, page):
    stack.write(*(trial(name, "calf cramp", name, -0.5) for name in ("atorvastatin", "simvastatin", "pacay")))
    page.goto("/#/rankings?outcome=calf cramp&predicate=decreases")
    page.get_by_label("By class").check()
    press(page, "Rank")
    expect(page.get_by_role("heading", level=3)).to_have_text(["statins", "In no class"])
    page.get_by_role("link", name="statins", exact=True).click()
    expect(page.get_by_text("Only kinds of statins")).to_be_visible()
    expect(row(page, "vastatin")).to_have_count(2)
    expect(row(page, "pacay")).to_have_count(0)


def test_an_empty_ranking_names_the_part_that_found_nothing(page):
    for asked, said in (
        ("outcome=ankle swelling&since=2999", "No study passes the filter"),
        ("outcome=ankle swelling&predicate=paints", "has the predicate “paints”"),
        ("outcome=ankel swelling", "No claim has the outcome “ankel swelling”"),
    ):
        page.goto(f"/#/rankings?{asked}")
        expect(page.locator(".empty")).to_contain_text(said)
    page.locator(".empty").get_by_role("link", name="ankle swelling").click()
    expect(row(page, "mauka")).to_be_visible()
