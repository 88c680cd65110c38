"""Made-up trials of remedies for night cough, one row for each arm, and one claim's trials with their moderators."""

OUTCOME = "night cough"
ARMS = f"""source,treatment,outcome,events,total,year
Aas 2019,placebo,{OUTCOME},40,100,2019
Aas 2019,alfazine,{OUTCOME},24,100,2019
Berg 2020,placebo,{OUTCOME},45,120,2020
Berg 2020,alfazine,{OUTCOME},30,120,2020
Berg 2020,=betamol <b>,{OUTCOME},36,120,2020
Dahl 2021,placebo,{OUTCOME},33,90,2021
Dahl 2021,=betamol <b>,{OUTCOME},27,90,2021
Eide 2022,alfazine,{OUTCOME},20,80,2022
Eide 2022,gammastat,{OUTCOME},14,80,2022
Foss 2018,placebo,{OUTCOME},0,12,2018
Foss 2018,deltarin,{OUTCOME},0,12,2018
"""
BETAMOL = "=betamol <b>"
"""A name that a spreadsheet would run, and a page would take for markup."""
ORDER = ["gammastat", "alfazine", BETAMOL, "placebo"]

MODERATED = """subject,predicate,object,source,design,measure,estimate,se,dose,Mean Age,Region
quillaja,decreases,wrist girth,Quist 1,rct,MD,-1,0.1,10 mg,30,north
quillaja,decreases,wrist girth,Quist 2,rct,MD,-2,0.1,20 mg,35,north
quillaja,decreases,wrist girth,Quist 3,rct,MD,-3,0.1,30 mg,40,south
quillaja,decreases,wrist girth,Quist 4,rct,MD,-4,0.1,0.04 g,45,south
quillaja,decreases,wrist girth,Quist 5,rct,MD,-5,0.1,50 mg,,
"""
"""The effect falls by 0.1 for each mg, and by 0.2 for each year of age."""


def load(stack, folder, name, text):
    (file := folder / f"{name}.csv").write_text(text, encoding="utf-8")
    stack.run("ingest", file)
    stack.settle()
