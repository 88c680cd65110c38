"""The limits on what may come in, by any door. docs/operations.md lists them."""

from typing import Any

import yaml

from edgeproof.core.domain.errors import InputError

LARGEST_BODY_MB = 128
"""Of a request. Uploads of files are not held in memory, and have a setting of their own."""
LARGEST_DOCUMENT = 50 << 20
MOST_PAGES = 1000
LONGEST_LINE = 64 << 20
PACKING = 200
"""How many times its size a large gzip or zip file may unpack to. Real tables reach about 30."""
MOST_MEMBERS = 100
"""The files that a tar may hold. Each is kept open, and a KGX archive has two."""
MOST_ZIPPED = 10_000
"""The files that a zip may hold."""
MOST_ARMS = 40
"""Of one trial on one outcome. Each pair of them is stored."""
MOST_HELD_ROWS = 200_000
"""The rows of a table of arms or of RevMan's, which are held together until each has found its trial."""
LARGEST_WORKBOOK = 2 << 30
"""Unpacked."""
LONGEST_END = 20_000
"""The characters of a subject, an object or a title."""
LONGEST_FIELD = 2000
LONGEST_PASSAGE = 100_000
LARGEST_NUMBER = 1e15
"""Larger numbers are slips, and their squares overflow."""
DEEPEST = 32
TOO_DEEP = f"nested more than {DEEPEST} deep"
MOST_REPEATED = 1_000_000
"""The values that a YAML file's aliases may stand for. A few lines of aliases of aliases can stand for billions."""


def too_deep(value: object, allowed: int = DEEPEST) -> bool:
    """Return whether lists and maps are nested beyond the limit. Nothing below the limit is looked at."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return allowed < 0 or any(too_deep(one, allowed - 1) for one in inner if isinstance(one, dict | list))


def load_yaml(text: str | bytes, place: str, loader: type[yaml.SafeLoader | yaml.BaseLoader]) -> Any:
    """Return what a YAML file holds. One that is invalid, too deep or too large is refused before it is built."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    values = repeated = 0
    try:
        for event in yaml.parse(text, loader):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, values))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = opened.pop()
                sizes[anchor] = values - start
            elif isinstance(event, yaml.AliasEvent):
                values, repeated = values + sizes.get(event.anchor, 1), repeated + sizes.get(event.anchor, 1)
            values += 1
            if len(opened) > DEEPEST:
                raise InputError(f"{place}: {TOO_DEEP}.")
            if repeated > MOST_REPEATED:
                raise InputError(f"{place}: its aliases stand for more than {MOST_REPEATED:,} values.")
        if too_deep(found := yaml.load(text, loader)):  # An alias may stand for what holds it.
            raise InputError(f"{place}: {TOO_DEEP}.")
    except (yaml.YAMLError, ValueError) as error:  # ValueError is for a date such as 2020-13-45.
        raise InputError(f"{place}: not valid YAML: {' '.join(str(error).split())}") from error
    return found
