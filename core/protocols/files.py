"""Reading a protocol from YAML, JSON or a form, with errors that name the place and the way out."""

import io
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.protocols.protocol import Method, Named, Outcome, Part, Protocol, Subgrouping

LARGEST_PROTOCOL = 200_000
"""Bytes. The longest protocol that the limits on its lists allow in practice is a tenth of this."""
DEEPEST = 8
MOST_FAULTS = 10
_PARTS: dict[str, type[Part]] = {"outcomes": Outcome, "subgroups": Subgrouping, "method": Method}
_SAME_KEY = {
    **{f"{name}s": name for name in ("intervention", "comparator", "population", "method")},
    **{name: f"{name}s" for name in ("design", "outcome", "subgroup")},
}
_EXPECTED = {"string_type": "text", "list_type": "a list", "dict_type": "names with values", "model_type": "a name"}
Place = tuple[int | str, ...]


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int]) -> Any:
    """Return a node as text, lists and dicts, and note the line of each part. "No" and "1.10" stay as written."""
    lines.setdefault(place, line := node.start_mark.line + 1)
    if len(place) > DEEPEST or len(lines) > LARGEST_PROTOCOL // 10:
        raise InputError(f"line {line}: it is nested more deeply, or repeats more, than any protocol")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(one, (*place, at), lines) for at, one in enumerate(node.value)]
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in ("", "~", "null") else node.value
    found: dict[str, Any] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"line {key.start_mark.line + 1}: a key must be a plain word")
        name = key.value if "groups" in place else _key(key.value, not place)
        if name in found:
            raise InputError(f"line {key.start_mark.line + 1}: {name} is given twice")
        lines[(*place, name)] = key.start_mark.line + 1
        found[name] = _plain(value, (*place, name), lines)
    return found


def _key(name: str, is_outermost: bool) -> str:
    name = name.strip().lower()
    return _SAME_KEY.get(name, name) if is_outermost else name


def _cause(fault: ErrorDetails) -> str:
    kind, place = fault["type"], fault["loc"]
    if kind == "extra_forbidden":
        known = list((_PARTS.get(str(place[0]), Named) if place[1:] else Protocol).model_fields)
        near = get_close_matches(str(place[-1]), known, 1)
        return f"there is no such key. {f'Did you mean {near[0]}? ' if near else ''}The keys are: {', '.join(known)}"
    if kind == "missing":
        return "it is missing"
    if kind in ("too_short", "string_too_short") or fault["input"] is None:
        return "it is empty"
    if kind in _EXPECTED:
        return f"it must be {_EXPECTED[kind]}, and is {str(fault['input'])[:60]}"
    if kind == "literal_error":
        return f"it cannot be {str(fault['input'])[:60]}. It is one of: {fault['ctx']['expected']}".replace("'", "")
    return fault["msg"].removeprefix("Value error, ")


def _told(fault: ErrorDetails, lines: Mapping[Place, int], file: str) -> str:
    place = fault["loc"]
    line = next((lines[place[:end]] for end in range(len(place), 0, -1) if place[:end] in lines), None)
    path = ", ".join(f"item {part + 1}" if isinstance(part, int) else part for part in place)
    return ": ".join(filter(None, (f"{file} line {line}" if line else file, path, f"{_cause(fault)}.")))


def protocol_from(given: Any, file: str = "", lines: Mapping[Place, int] | None = None) -> Protocol:
    """Return the protocol that a form or a parsed file gives. Raises InputError with a line for each fault."""
    if not isinstance(given, dict):
        raise InputError(f"{file or 'The request'}: a protocol has the keys name, intervention and outcomes.")
    try:
        return Protocol.model_validate({_key(key, True): value for key, value in given.items() if value is not None})
    except ValidationError as error:
        faults = (_told(fault, lines or {}, file) for fault in error.errors()[:MOST_FAULTS])
        raise InputError("\n".join(faults)) from error


def read_protocol(content: bytes, file: str) -> Protocol:
    """Return the protocol in a YAML or JSON file."""
    if len(content) > LARGEST_PROTOCOL:
        raise InputError(f"{file}: it is over {LARGEST_PROTOCOL // 1000} kB, which no protocol is.")
    text = ReadOptions().decoded(io.BytesIO(content), file).read().replace("\xa0", " ")
    text = text.replace("\t", " ") if text.lstrip().startswith("{") else text  # JSON may be indented with tabs.
    lines: dict[Place, int] = {}
    try:
        node = yaml.compose(text, yaml.BaseLoader)
        given = node and _plain(node, (), lines)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        hint = "Indent with spaces." if "\\t" in str(error.problem) else "Put quotes round text that has : or , in it."
        where = f"{file} line {mark.line + 1}" if mark else file
        raise InputError(f"{where}: it is not YAML ({error.problem}). {hint}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file}: it is not YAML or JSON.") from error
    except InputError as error:
        raise InputError(f"{file} {error}.") from error
    return protocol_from(given, file, lines)


def changes(old: Protocol, new: Protocol) -> Iterator[str]:
    """Yield a sentence for each way in which a version differs from the one before."""
    for key in (key for key in Protocol.model_fields if getattr(old, key) != getattr(new, key)):
        before, after = getattr(old, key), getattr(new, key)
        if not isinstance(before, list):
            yield f"Changed {key}."
            continue
        own, other = ({_named(one): one for one in side} for side in (before, after))
        said = [f"Added to {key}: {name}." for name in other if name not in own]
        said += [f"Removed from {key}: {name}." for name in own if name not in other]
        said += [f"Changed in {key}: {name}." for name in own if own[name] != other.get(name, own[name])]
        yield from said or [f"Changed the order of {key}."]


def _named(part: Named | Subgrouping | str) -> str:
    return part if isinstance(part, str) else part.with_time if isinstance(part, Outcome) else part.name
