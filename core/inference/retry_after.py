"""HTTP's Retry-After header."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime


def seconds_asked(header: str) -> float | None:
    """Return the seconds that a Retry-After header asks for, as a number or a date, or None if it is neither."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header.strip()):
        return float(header)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
