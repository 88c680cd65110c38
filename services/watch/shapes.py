"""Recognising the graphs that GraphRAG tools write, and the options that suit each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from edgeproof.graph.watch.user_edges import SampledEdge


@dataclass(frozen=True)
class Shape:
    """How one tool lays out its graph."""

    tool: str
    fits: Callable[[str, SampledEdge], bool]
    """Whether an edge of this type could be the tool's."""
    options: str
    lacks_text: str | None = None
    """What to do about it, if the tool leaves its text out of the graph."""


def _named_by_id_alone(edge: SampledEdge) -> bool:
    joins_entities = edge.labels.count("__Entity__") == 2
    return joins_entities and "id" in edge.start_properties and {"name", "title"}.isdisjoint(edge.start_properties)


SHAPES = (
    Shape(
        "Graphiti",
        lambda type_, edge: type_ == "RELATES_TO" and {"name", "fact"} <= set(edge.properties),
        "RELATES_TO --predicate name --claim fact --documents Episodic.content",
    ),
    Shape(
        "Microsoft GraphRAG",
        lambda type_, edge: type_ == "RELATED" and "__Entity__" in edge.labels and "description" in edge.properties,
        "RELATED --claim description --documents __Chunk__.text",
    ),
    Shape(
        "LightRAG",
        lambda type_, edge: type_ == "DIRECTED" and "entity_id" in edge.start_properties,
        "DIRECTED --name entity_id --claim description",
        "LightRAG keeps its text outside Neo4j. Store the files that it read with `edgeproof add`.",
    ),
    Shape("neo4j-graphrag", lambda _, edge: edge.in_chunk, "--all --documents Chunk.text"),
    Shape(
        "neo4j-graphrag",
        lambda _, edge: "__KGBuilder__" in edge.labels and "Chunk" not in edge.labels,
        "--all",
        "This graph was built without its chunks. Store the files that it came from with `edgeproof add`.",
    ),
    Shape("LangChain", lambda _, edge: edge.in_document, "--all --name id --documents Document.text"),
    Shape(
        "LangChain",
        lambda _, edge: _named_by_id_alone(edge),
        "--all --name id",
        "This graph was written without include_source=True. Store the files that it came from with `edgeproof add`.",
    ),
)


def recognise(type_: str, edges: Sequence[SampledEdge]) -> Shape | None:
    """Return the first shape that one of these edges fits, if there is any."""
    return next((shape for shape in SHAPES if any(shape.fits(type_, edge) for edge in edges)), None)
