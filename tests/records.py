"""Made-up records in the form of ClinicalTrials.gov's API, version 2."""

import json

from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.trials.appraisal import appraised
from edgeproof.core.trials.reader import reading_of

GROUPS = ("Zolvatide", "Placebo")
COUNTS, MEANS = {"paramType": "COUNT_OF_PARTICIPANTS"}, {"paramType": "MEAN", "dispersionType": "Standard Deviation"}


def _counts(totals, units="Participants"):
    return {"units": units, "counts": [{"groupId": f"OG{at:03}", "value": str(n)} for at, n in enumerate(totals)]}


def row(*figures, title=None, totals=None, category=None):
    """A class. A figure is a value, a value and its spread, or a value and its limits."""

    def figure(at, own):
        own = own if isinstance(own, tuple) else (own,)
        names = ("value", "spread") if len(own) < 3 else ("value", "lowerLimit", "upperLimit")
        return {"groupId": f"OG{at:03}", **dict(zip(names, map(str, own), strict=False))}

    kind = {"title": category, "measurements": [figure(*one) for one in enumerate(figures)]}
    return {"title": title, "denoms": totals and [_counts(totals)], "categories": [kind]}


def measure(title, *rows, groups=GROUPS, totals=(100, 98, 96, 94), time="12 weeks", unit="Participants", **more):
    return {
        "type": "SECONDARY",
        "title": title,
        "timeFrame": time,
        "unitOfMeasure": unit,
        "groups": [{"id": f"OG{at:03}", "title": name} for at, name in enumerate(groups)],
        "denoms": [_counts(totals[: len(groups)])],
        "classes": list(rows),
        **(more if "paramType" in more else COUNTS | more),
    }


def analysis(parameter, estimate, low, high, level=95, **more):
    numbers = {"paramValue": estimate, "ciLowerLimit": low, "ciUpperLimit": high, "ciPctValue": level}
    return {"groupIds": ["OG000", "OG001"], "paramType": parameter, **{k: str(v) for k, v in numbers.items()}, **more}


def harms(serious=(), other=(), groups=GROUPS):
    def terms(listed):
        return [
            {
                "term": term,
                "stats": [{"groupId": f"EG{at}", "numAffected": n, "numAtRisk": 90} for at, n in enumerate(own)],
            }
            for term, *own in listed
        ]

    totals = [
        {f"{kind}NumAffected": count + at for kind, count in (("deaths", 1), ("serious", 8), ("other", 40))}
        | {f"{kind}NumAtRisk": 90 for kind in ("deaths", "serious", "other")}
        | {"id": f"EG{at}", "title": name}
        for at, name in enumerate(groups)
    ]
    listed = {"eventGroups": totals, "seriousEvents": terms(serious), "otherEvents": terms(other)}
    return {"frequencyThreshold": "5", "timeFrame": "Up to 16 weeks", **listed}


def study(*measures, number="NCT09990001", arms=None, events=None, planned=(), papers=(), summary="", **more):
    """A record. An arm is its label, its type and what it is given."""
    arms = arms or [("Zolvatide", "EXPERIMENTAL", "Zolvatide"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]
    design = {"allocation": "RANDOMIZED", "interventionModel": more.get("model", "PARALLEL")}
    protocol = {
        "identificationModule": {"nctId": number, "briefTitle": f"A Study of {arms[0][0]} in Adults"},
        "statusModule": {"overallStatus": more.get("status", "COMPLETED"), "startDateStruct": {"date": "2015-03"}},
        "descriptionModule": {"briefSummary": summary},
        "designModule": {
            "designInfo": design | {"maskingInfo": {"masking": "SINGLE", "whoMasked": ["PARTICIPANT"]}},
            "enrollmentInfo": {"count": more.get("people", 400)},
        },
        "armsInterventionsModule": {
            "armGroups": [
                {"label": label, "type": kind, "interventionNames": [f"Drug: {one}" for one in given]}
                for label, kind, *given in arms
            ]
        },
        "outcomesModule": {"primaryOutcomes": [{"measure": one, "timeFrame": "12 weeks"} for one in planned]},
        "referencesModule": {"references": [{"pmid": pmid, "type": kind} for pmid, kind in papers]},
    }
    results = {"outcomeMeasuresModule": {"outcomeMeasures": list(measures)}, "adverseEventsModule": events}
    has_results = bool(measures or events)
    return {"protocolSection": protocol, "hasResults": has_results} | (
        {"resultsSection": results} if has_results else {}
    )


def document(*measures, **more):
    (found,) = read_documents(json.dumps(study(*measures, **more)).encode(), "study.json")
    return appraised(found)


def sheet(*measures, **more):
    return reading_of(document(*measures, **more))
