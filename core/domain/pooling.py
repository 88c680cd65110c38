"""The method that a review chose for one of its analyses, in RevMan's terms."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

AUTOMATIC = "automatic"
"""What a row's `pooling` says to leave the method to the synthesis."""


@dataclass(frozen=True)
class Pooling:
    method: Literal["M-H", "IV", "Peto"]
    tau: Literal["DL", "REML"] | None = None
    """How τ² is estimated: by DerSimonian and Laird, or by restricted maximum likelihood. None for a fixed effect."""
    hartung_knapp: bool = False

    def __str__(self) -> str:
        model = f"random, {self.tau}{', HKSJ' * self.hartung_knapp}" if self.tau else "fixed"
        return f"{self.method}, {model}"


@lru_cache(maxsize=256)
def parse_pooling(text: str | None) -> Pooling | None:
    """Return the method that words such as "M-H, Random" name, or None if they name no model."""

    def says(pattern: str) -> bool:
        return bool(re.search(rf"(?i)\b({pattern})", text or ""))

    if says("peto"):
        return Pooling("Peto")
    method: Literal["M-H", "IV"] = "M-H" if says(r"m-?h\b|mantel") else "IV"
    if says("random"):
        return Pooling(method, "REML" if says("reml|restricted") else "DL", says("hksj|hartung"))
    return Pooling(method) if says("fixed|common") else None
