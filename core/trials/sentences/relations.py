"""The relations that the tagger finds between foods, microbes, metabolites and health, in the schema's words."""

from collections.abc import Iterator, Sequence

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Relation
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.sentences.tagged import Tagged

PREDICATES = {
    "INCREASES": "increases",
    "DECREASES": "decreases",
    "AFFECTS": "affects",
    "ASSOCIATED_WITH": "associated_with",
    "POS_ASSOCIATED_WITH": "positively_associated_with",
    "NEG_ASSOCIATED_WITH": "negatively_associated_with",
    "IMPROVES": "improves",
    "WORSENS": "worsens",
    "PREVENTS": "prevents",
    "HAS_COMPONENT": "contains",
    "INTERACTS_WITH": "associated_with",
    "CAUSES": "increases",
    "PREDISPOSES": "increases",
}
TYPES = {
    "Microorganism": "microorganism",
    "Nutrient": "nutrient",
    "Physiology": "body function",
    "Metabolite": "metabolite",
    "Chemical": "chemical",
    "Food": "food",
    "DietPattern": "diet",
    "Measurement": "biomarker",
    "Disease": "disease",
    "Enzyme": "gene",
    "DiversityMetric": "biomarker",
    "Gene": "gene",
}


def relations_in(document: Document, sentences: Sequence[Tagged]) -> Iterator[Relation]:
    """Yield each pair of entities that a sentence relates, once, in its likelier order."""
    for one in sentences:
        links = sorted(one.tags.links, key=lambda link: link.probability)
        for link in {frozenset((link.agent.text, link.theme.text)): link for link in links}.values():
            yield Relation(
                spell_out(link.agent.text, document),
                PREDICATES[link.relation],
                spell_out(link.theme.text, document),
                one.sentence.start,
                one.sentence.end,
                round(link.probability, 2),
                link.factuality == "Negated",
                link.factuality == "Unknown",
                TYPES[link.agent.kind],
                TYPES[link.theme.kind],
            )
