"""Made-up reviews, written as RevMan writes them."""

import csv
import io
import zipfile

EVENTS = [(12, 100, 25, 98), (0, 40, 4, 42), (30, 150, 28, 148), (8, 60, 24, 61), (0, 30, 0, 31), (20, 20, 18, 18)]
MEANS = [(5, 2, 8, 6.5, 2.2, 9), (4.9, 1.7, 30, 5.1, 2.3, 28), (2, 1.5, 15, 4.4, 1.4, 14)]
EFFECTS = [(-0.5, 0.2), (-0.1, 0.15), (-0.9, 0.3)]
STUDIES = ["Ash 2001", "Elm 2002", "Fir 2003", "Oak 2004", "Yew 2005", "Björk 2006"]
_ATTRIBUTES = {
    "DICH": ("EVENTS_1", "TOTAL_1", "EVENTS_2", "TOTAL_2"),
    "CONT": ("MEAN_1", "SD_1", "TOTAL_1", "MEAN_2", "SD_2", "TOTAL_2"),
    "IV": ("ESTIMATE", "SE"),
    "IPD": ("O_E", "VAR"),
}


def _attributes(pairs):
    return " ".join(f'{name}="{value}"' for name, value in pairs)


def entries(kind, rows, studies=range(6)):
    """The elements of some studies' figures. RevMan fills in a variance for any type of data."""
    unused = 'O_E="1.5" VAR="2.5"' * (kind == "DICH")
    return "".join(
        f'\n<{kind}_DATA STUDY_ID="STD-{at}" {unused} {_attributes(zip(_ATTRIBUTES[kind], row, strict=True))}/>'
        for at, row in zip(studies, rows, strict=False)
    )


def subgroup(kind, name, inside):
    return f"<{kind}_SUBGROUP><NAME>{name}</NAME>{inside}</{kind}_SUBGROUP>"


def outcome(kind, name, inside, measure, number=1, **settings):
    """An analysis. Those of effects have their measure in an element, and the others in an attribute."""
    settings = {"NO": number, "METHOD": "IV", "RANDOM": "NO", "TOTALS": "YES"} | settings
    named = f"<EFFECT_MEASURE>{measure}</EFFECT_MEASURE>" * (kind in ("IV", "IPD"))
    settings |= {} if named else {"EFFECT_MEASURE": measure}
    labels = "<GROUP_LABEL_1>Experimental</GROUP_LABEL_1><GROUP_LABEL_2>Control</GROUP_LABEL_2>"
    return (
        f"<{kind}_OUTCOME {_attributes(settings.items())}><NAME>{name}</NAME>{labels}{named}{inside}</{kind}_OUTCOME>"
    )


def rm5(comparisons, quality=""):
    """A review, from each comparison's analyses by its name."""
    studies = "".join(f'<STUDY ID="STD-{at}" NAME="{name}" YEAR="{name[-4:]}"/>' for at, name in enumerate(STUDIES))
    data = "".join(
        f'<COMPARISON NO="{at}"><NAME>{name}</NAME>{inside}</COMPARISON>'
        for at, (name, inside) in enumerate(comparisons.items(), 1)
    )
    return (
        '<?xml version="1.0" encoding="ISO-8859-1"?>\n<COCHRANE_REVIEW><STUDIES_AND_REFERENCES><STUDIES>'
        f"<INCLUDED_STUDIES>{studies}</INCLUDED_STUDIES></STUDIES></STUDIES_AND_REFERENCES>"
        f"<QUALITY_ITEMS>{quality}</QUALITY_ITEMS><ANALYSES_AND_DATA>{data}</ANALYSES_AND_DATA></COCHRANE_REVIEW>"
    ).encode("latin-1")


def _csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def package(subject="Zinc", first="Colds", second="Days ill", events=EVENTS):
    """A data package's files by path: counts by Mantel-Haenszel, effects by REML, and an analysis with no studies."""
    numbers = ("Analysis group", "Analysis number", "Analysis name")
    figures = (
        "GIV Mean",
        "GIV SE",
        "Experimental cases",
        "Experimental N",
        "Control cases",
        "Control N",
        "O-E",
        "Variance",
    )
    rows = [(*numbers, "Subgroup", "Applicability", "Study", *figures)]
    for at, row in enumerate(events):
        rows.append(
            (1, 1, first, ("Adults", "Children")[at % 2], "SUBGROUP_AND_OVERALL", STUDIES[at], 0, 0, *row, 0, 0)
        )
    rows += [(1, 2, second, "", "SUBGROUP_AND_OVERALL", STUDIES[at], *row, *[0] * 6) for at, row in enumerate(EFFECTS)]
    method = (
        "Data type",
        "Statistical method",
        "Effect measure",
        "Analysis model",
        "Heterogeneity estimator",
        "CI method",
    )
    title = f"{subject} vs placebo - all ages"
    settings = [
        (*numbers, "Analysis group name", "Overall estimates", *method),
        (1, 1, first, title, "true", "Dichotomous", "MH", "Risk Ratio", "Fixed effect", "#N/A", "Wald"),
        (
            1,
            2,
            second,
            title,
            "true",
            "Generic inverse variance",
            "IV",
            "Hazard Ratio",
            "Random effects",
            "REML",
            "HKSJ",
        ),
        (1, 3, "Deaths", title, "true", "Dichotomous", "MH", "Risk Ratio", "Fixed effect", "#N/A", "Wald"),
    ]
    domains = ("Random sequence generation (selection bias)", "Blinding: Objective", "Blinding: Subjective")
    bias = [
        ("Study", *(f"Domain (judgement): {name}" for name in domains), "Domain (support): Blinding: Objective"),
        (STUDIES[0], "Low risk", "Low risk", "Low risk", "High quality,\nthey say"),
        (STUDIES[1], "High risk", "Low risk", "Low risk", ""),
        (STUDIES[2], "Low risk", "Low risk", "High risk", ""),
        (STUDIES[3], "Not applicable", "", "", ""),
    ]
    return {
        f"{subject}-analysis-data/{subject}-data-rows.csv": _csv(rows),
        f"{subject}-analysis-data/{subject}-overall-estimates-and-settings.csv": _csv(settings),
        f"{subject}-study-data/{subject}-risk-of-bias.csv": _csv(bias),
        f"{subject}-study-data/{subject}-included.ris": b"TY  - JOUR\nER  - \n",
    }


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()
