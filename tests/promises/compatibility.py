"""Finding the changes to an interface that would break a program written for the earlier one."""

from dataclasses import dataclass

_BOUNDS = {"maximum": 1, "exclusiveMaximum": 1, "maxLength": 1, "maxItems": 1}
_BOUNDS |= {"minimum": -1, "exclusiveMinimum": -1, "minLength": -1, "minItems": -1}
"""For each limit on a value, the direction in which it may move."""


def _alternatives(schema, root):
    """Return a schema as a list of schemas with one type each, with references followed."""
    if "$ref" in schema:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        return _alternatives(target, root)
    return [one for part in schema["anyOf"] for one in _alternatives(part, root)] if "anyOf" in schema else [schema]


def _values(schemas):
    """Return the values that the schemas list, or None if one allows any."""
    listed = [one.get("enum", [one["const"]] if "const" in one else None) for one in schemas]
    return None if None in listed else {value for values in listed for value in values}


@dataclass(frozen=True)
class Schemas:
    """Two JSON schemas' documents, and whether a program sends these values or receives them."""

    old: dict
    new: dict
    sent: bool

    def breaks(self, place, old, new):
        before, after = _alternatives(old, self.old), _alternatives(new, self.new)
        narrow, wide = (before, after) if self.sent else (after, before)
        kinds = {one.get("type") for one in wide}
        kinds |= {"integer"} if "number" in kinds else set()
        if None not in kinds and (other := {one.get("type") for one in narrow} - kinds):
            yield f"{place} {'no longer takes' if self.sent else 'may now be'} {', '.join(sorted(map(str, other)))}"
        for kind in {one.get("type") for one in before} & {one.get("type") for one in after}:
            were, are = ([one for one in side if one.get("type") == kind] for side in (before, after))
            if self.sent and _values(were) is None and _values(are) is not None:
                yield f"{place} now takes only some values"
            elif _values(are) is not None and (lost := (_values(were) or set()) - _values(are)):
                yield f"{place} lost the values {sorted(lost)}"
            yield from self._inside(place, were[0], are[0])

    def _inside(self, place, old, new):
        for name, field in old.get("properties", {}).items():
            if name not in new.get("properties", {}):
                yield f"{place}.{name} is gone"
            else:
                yield from self.breaks(f"{place}.{name}", field, new["properties"][name])
        were, are = set(old.get("required", ())), set(new.get("required", ()))
        if self.sent:
            yield from (f"{place}.{name} is now required" for name in sorted(are - were))
            if old.get("type") == "string" and "enum" in old:
                lengths = [len(value) for value in old["enum"]]
                old = old | {"minLength": min(lengths), "maxLength": max(lengths)}
            for bound, loose in _BOUNDS.items():
                if bound in new and (bound not in old or loose * new[bound] < loose * old[bound]):
                    yield f"{place} has a tighter {bound}"
        for key in ("items", "additionalProperties"):
            if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
                yield from self.breaks(f"{place}[]", old[key], new[key])


def _operation_breaks(place, old, new, sent, received):
    were, are = ({(p["in"], p["name"]): p for p in one.get("parameters", ())} for one in (old, new))
    for key, parameter in were.items():
        if key not in are:
            yield f"{place} no longer takes {key[1]}"
        else:
            yield from sent.breaks(f"{place} {key[1]}", parameter["schema"], are[key]["schema"])
    were["", "a body"], are["", "a body"] = old.get("requestBody", {}), new.get("requestBody", {})
    for key, parameter in are.items():
        if parameter.get("required") and not were.get(key, {}).get("required"):
            yield f"{place} now requires {key[1]}"
    bodies = [("body", were["", "a body"], are["", "a body"], sent)]
    bodies += [(status, one, new["responses"].get(status), received) for status, one in old["responses"].items()]
    for name, before, after, schemas in bodies:
        if after is None:
            yield f"{place} no longer answers {name}"
            continue
        for media, content in before.get("content", {}).items():
            if (now := after.get("content", {}).get(media)) is None:
                yield f"{place} {name} is no longer {media}"
            else:
                yield from schemas.breaks(f"{place} {name}", content.get("schema", {}), now.get("schema", {}))


def openapi_breaks(old, new):
    sent, received = Schemas(old, new, sent=True), Schemas(old, new, sent=False)
    for path, operations in old["paths"].items():
        for method, operation in operations.items():
            if (now := new["paths"].get(path, {}).get(method)) is None:
                yield f"{method} {path} is gone"
            else:
                yield from _operation_breaks(f"{method} {path}", operation, now, sent, received)


def _value_schema(option):
    """Return the schema of one value. On a command line, none is null and a list's are given one by one."""
    root = option["schema"]
    found = [one for one in _alternatives(root, root) if one.get("type") != "null"]
    return {"anyOf": [one["items"] if one.get("type") == "array" else one for one in found]}


def command_breaks(old, new):
    for command, options in old.items():
        if command not in new:
            yield f"{command} is gone"
            continue
        for name, was in options.items():
            place, now = f"{command} {name}", new[command].get(name)
            if now is None or now["switch"] != was["switch"]:
                yield f"{place} is gone, or changed between a switch and a value"
            elif was["schema"].get("type") == "array" != now["schema"].get("type"):
                yield f"{place} no longer takes several values"
            else:
                schemas = Schemas(was["schema"], now["schema"], sent=True)
                yield from schemas.breaks(place, _value_schema(was), _value_schema(now))
        for name, now in new[command].items():
            if now["required"] and not options.get(name, {}).get("required"):
                yield f"{command} now requires {name}"


def settings_breaks(old, new):
    yield from Schemas(old["schema"], new["schema"], sent=True).breaks("settings", old["schema"], new["schema"])
    yield from (f"{name} is gone" for key, name in old["variables"].items() if new["variables"].get(key) != name)


def query_breaks(old, new):
    for name, parameters in old.items():
        if name not in new or set(new[name]) - set(parameters):
            yield f"the query {name} is gone, or needs a new parameter"


def _signature_breaks(name, old, new):
    now = {one["name"]: one for one in new}
    for position, was in enumerate(old):
        if (one := now.get(was["name"])) is None:
            yield f"{name} no longer takes {was['name']}"
        elif was["kind"].startswith("POSITIONAL") and (new.index(one) != position or one["kind"] == "KEYWORD_ONLY"):
            yield f"{name} takes {was['name']} in another position"
        elif was["default"] not in (None, one["default"]):
            yield f"{name} has another default for {was['name']}"
    for one in new:
        if one["default"] is None and "VAR" not in one["kind"] and one["name"] not in {was["name"] for was in old}:
            yield f"{name} now requires {one['name']}"


def python_breaks(old, new):
    yield from (f"{name} is gone" for name in old["names"] if name not in new["names"])
    for name, parameters in old["functions"].items():
        if name not in new["functions"]:
            yield f"{name} is gone"
        else:
            yield from _signature_breaks(name, parameters, new["functions"][name])
    for name, was in old["models"].items():
        # A program may build any model. What the API sends in it is compared with the OpenAPI schema.
        if now := new["models"].get(name):
            yield from Schemas(was, now, sent=True).breaks(f"models.{name}", was, now)


BREAKS = {
    "openapi": openapi_breaks,
    "commands": command_breaks,
    "settings": settings_breaks,
    "queries": query_breaks,
    "python": python_breaks,
}
