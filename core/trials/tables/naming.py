"""The outcome, the people and the time that a table's labels give a figure."""

import re
from collections.abc import Sequence

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.table import Table
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.tables.labelling import Labelled, Probabilities, likeliest
from edgeproof.core.trials.tables.labels import outcome_in, without_statistics
from edgeproof.core.trials.tables.layout import names_a_thing, words_in
from edgeproof.core.trials.times import PERIOD, days_in, time_of_code, times_in

_VISIT = re.compile(r"[A-Za-z]{1,5} ?\d{1,2}\b")
_CAPTION_NUMBER = re.compile(r"(?i)^table\W*[\dIVX]*\W*")


class TableNames:
    def __init__(self, document: Document, table: Table, cells: Sequence[Labelled]) -> None:
        self.document, self.table, self.caption = document, table, _CAPTION_NUMBER.sub("", table.caption)
        self._has_timed_headers = any(times_in(one.text) for cell in cells for one in cell.place.headers)

    def time(self, cell: Labelled) -> tuple[str | None, float | None]:
        """Return the time of a figure as it is printed, and in days if it is a number."""
        place = cell.place
        texts = [
            *cell.text_of(place.headers[::-1]),
            *cell.text_of(place.labels[::-1]),
            *cell.text_of(place.headings[::-1]),
        ]
        period = PERIOD.search(f"{place.corner} {words_in((*place.headers, *place.headings))}")
        for text in sorted(texts, key=lambda text: bool(outcome_in(text))):
            if times := times_in(text):
                latest = max(times)
                return text[latest.start : latest.end], latest.days
            if (code := _VISIT.match(text)) and (time := time_of_code(code[0], f"{self.caption}\n{self.table.notes}")):
                return code[0], time.days
            if period and re.fullmatch(r"\d{1,3}", text):
                return f"{text} {period[0].lower()}", float(text) * days_in(period[0])
        worded = next((said for text in texts if (said := without_statistics(text)) and not outcome_in(text)), None)
        # Where other columns give their own times, the caption's is not that of "post-treatment".
        if len({time.days for time in times_in(self.caption)}) == 1 and not (worded and self._has_timed_headers):
            time = times_in(self.caption)[0]
            return worded or self.caption[time.start : time.end], time.days
        return worded, None

    def outcome(self, cell: Labelled, named_in: Probabilities) -> tuple[str, str | None]:
        """Return a figure's outcome, and what else its labels say of whom it is about."""
        place, time = cell.place, self.time(cell)[0] or ""

        def names(texts: Sequence[str]) -> list[str]:
            found = (outcome_in(spell_out(outcome_in(text), self.document)) for text in texts)
            return [name for name in found if name and name != time.partition(" ")[0]]

        own, column, headings = (names(cell.text_of(cells)) for cells in (place.labels, place.headers, place.headings))
        own = [
            name
            for name in own
            if names_a_thing(name) or name.lower() in ("no", "yes", "total") or not re.search("[a-z]", name)
        ]
        column, headings = list(filter(names_a_thing, column)), list(filter(names_a_thing, headings))
        above = headings[-1:] or names(cell.text_of([place.above] if place.above else []))
        wider = {"above": above, "column": column, "caption": names([self.caption[:150]])}
        where = max(wider, key=lambda name: bool(wider[name]) * named_in[name])
        stands_alone = any(map(names_a_thing, own)) and named_in[where] < (0.5 if where != "caption" else 0.8)
        name = own if stands_alone else wider[where] + own
        others = [one for one in column + headings * (likeliest(cell.subgroup) == "yes") if one not in name]
        outcome = ": ".join(dict.fromkeys(name))
        is_eaten = re.search(r"(?i)\bintakes?\b", self.caption) and re.search(r"/d(?:ay)?\b", words_in(place.labels))
        return f"{outcome} intake" if is_eaten and "intake" not in outcome.lower() else outcome, ", ".join(
            others
        ) or None
