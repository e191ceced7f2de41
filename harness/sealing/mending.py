"""Rows with no id that could be a new game, or an earlier row put right. Only their author knows which."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from harness.errors import Problem
from harness.matching.games import Source
from harness.matching.likeness import alike
from harness.model.instants import A_DAY_APART, DAY, HOURS_APART, SAME, closeness
from harness.model.prose import some
from harness.sealing.sheets import Facts, Meeting, SheetOfGames, Sheets

_NEAR = 3 * DAY
_RESULT = {"score", "winner"}

_SECOND_GAME = "If it is the day's second game, give it `game_number` 2 or an id."
_AS_SECOND_GAME = f"{_SECOND_GAME} If it is the same game, pass --again."
_AS_OTHER_GAME = "If both were played, give each an id, or pass --again."
_AS_OTHER_NAME = f"If it is another spelling, use `harness alias`. {_AS_OTHER_GAME}"
_UNMATCHED = "Otherwise it is unmatched until it has an alias: see `harness alias`."


class Doubt(NamedTuple):
    new: Meeting
    problem: Problem
    # Whether a figure could be wrong. If not, the file is sealed with a note.
    matters: bool = True


class Overlap:
    """One file against the earlier files that gave no ids."""

    def __init__(
        self, sheet: SheetOfGames, facts: Mapping[Meeting, Facts], earlier: Sheets, now: int
    ) -> None:
        self._sheet, self._facts, self._earlier, self._now = sheet, facts, earlier, now
        self._versions: dict[SheetOfGames, set[Meeting]] = {}

    def doubts(self) -> Iterator[Doubt]:
        for new in self._sheet.rows:
            if new in self._earlier.holders:
                doubt = self._another_result(new)
            elif not any(_one_game(new, old) for old in self._earlier.of_the_same_teams(new)):
                doubt = self._another_time(new) or self._another_day(new) or self._another_name(new)
            else:
                continue
            if doubt:
                yield doubt

    def _another_result(self, new: Meeting) -> Doubt | None:
        """The same teams and date, which have had their result, with another one or another forecast."""
        if not (new.start.day and self._twice_a_day(new) and self._ended(new) and self._differ(new, new)):
            return None
        numbered = any(old.nth and old.start == new.start for old in self._earlier.of_the_same_teams(new))
        if numbered or self._is_a_version(new):
            return None
        return self._doubt(new, new, "with another result or forecast", _AS_SECOND_GAME)

    def _another_time(self, new: Meeting) -> Doubt | None:
        gone = [old for old in self._gone(new) if closeness(old.start, new.start) == HOURS_APART]
        if not gone or not self._twice_a_day(new) or (new.nth and (new.nth == 1 or new.nth != gone[-1].nth)):
            return None
        old = gone[-1]
        version, repeated = self._is_a_version(old), self._repeats(new, old)
        if self._differ(new, old) & _RESULT:
            # That makes two games, which a sheet that has dropped the first may not mean.
            return self._doubt(new, old, "with another result", _AS_OTHER_GAME) if version else None
        if old.start.at <= self._now < new.start.at or repeated > _RESULT:
            return None
        if version or repeated - {"winner"}:
            cause = f"{self._sheet.rows[new].shown} is taken for an earlier file's game, at a new time."
            return Doubt(new, Problem(cause, _SECOND_GAME), matters=False)
        return self._doubt(new, old, "hours apart", _AS_SECOND_GAME)

    def _another_day(self, new: Meeting) -> Doubt | None:
        for old in self._gone(new):
            if self._joined(new, old):
                continue
            if self._moved(new, old):
                return self._doubt(new, old, "with the same result", _AS_OTHER_GAME)
            # A sheet of the last few days loses its oldest games, and their teams may meet again.
            if old.start.at > self._first and self._is_a_version(old, self._sheet.source):
                doubt = self._doubt(new, old, "which this file has dropped", _AS_OTHER_GAME)
                return doubt._replace(matters=self._ended(old))
        return None

    def _moved(self, new: Meeting, old: Meeting) -> bool:
        """Whether a finished game is back on another day. Among many, a score alone recurs by chance."""
        repeated = self._repeats(new, old)
        if "winner" not in repeated or repeated == {"winner"}:
            return False
        related = abs(new.start.at - old.start.at) <= _NEAR or self._is_a_version(old)
        if repeated > _RESULT:
            return related or self._only_repeats
        return related and self._only_repeats

    def _another_name(self, new: Meeting) -> Doubt | None:
        for old in self._earlier.against_others(new):
            if closeness(old.start, new.start) != SAME or self._has(old):
                continue
            holders = self._earlier.holders[old]
            ours, theirs = self._sheet.rows[new].names, holders[-1].rows[old].names
            like = any(alike(one, other) for one in ours - theirs for other in theirs - ours)
            if like or all(sheet.source != self._sheet.source for sheet in holders):
                return self._doubt(new, old, "under another name", _UNMATCHED)._replace(matters=False)
            if "score" not in self._differ(new, old) or self._is_a_version(old):
                return self._doubt(new, old, "against someone else", _AS_OTHER_NAME)
        return None

    def _doubt(self, new: Meeting, old: Meeting, how: str, otherwise: str) -> Doubt:
        holders = self._earlier.holders[old]
        entries = [sheet.entry for sheet in holders if sheet.entry]
        where = f"{'entries' if entries[1:] else 'entry'} {some(entries)}" if entries else holders[-1].name
        earlier = "it" if old == new else holders[-1].rows[old].shown
        cause = f"{self._sheet.rows[new].shown} is here, and {earlier} is in {where}, {how}."
        mend = f"pass --replaces {','.join(map(str, entries))}" if entries else f"leave out {where}"
        return Doubt(new, Problem(cause, f"If this file mends that, {mend}. {otherwise}", self._sheet.name))

    def _gone(self, new: Meeting) -> list[Meeting]:
        """The earlier games of the same teams that this file does not have."""
        return [old for old in self._earlier.of_the_same_teams(new) if not self._has(old)]

    def _has(self, old: Meeting) -> bool:
        return old in self._sheet.rows or any(_one_game(own, old) for own in self._by_teams.get(old[:2], ()))

    def _joined(self, new: Meeting, old: Meeting) -> bool:
        """Whether matching takes them for one game, or else for a day's two."""
        fit, holder = closeness(old.start, new.start), self._earlier.holders[old][-1]
        one_source = holder.source.format == self._sheet.source.format
        one_source &= holder.rows[old].names == self._sheet.rows[new].names
        return fit in (SAME, HOURS_APART) or (fit == A_DAY_APART and not one_source)

    def _is_a_version(self, old: Meeting, source: Source | None = None) -> bool:
        """Whether this file repeats another game of a file that has `old`, as its next version would."""
        for sheet in reversed(self._earlier.holders[old]):
            if source not in (None, sheet.source):
                continue
            if sheet.feed and (sheet.feed, sheet.name) == (self._sheet.feed, self._sheet.name):
                return bool(self._repeated - {old})
            if sheet not in self._versions:
                self._versions[sheet] = self._repeated & sheet.rows.keys()
            if any(other != old for other in self._versions[sheet]):
                return True
        return False

    def _twice_a_day(self, meeting: Meeting) -> bool:
        league = self._earlier.leagues.get(meeting.league)
        return league is None or league.doubleheaders

    def _ended(self, old: Meeting) -> bool:
        return "winner" in self._earlier.facts[old]

    def _differ(self, new: Meeting, old: Meeting) -> set[str]:
        theirs = self._earlier.facts[old]
        return {name for name, fact in self._facts.get(new, {}).items() if theirs.get(name, fact) != fact}

    def _repeats(self, new: Meeting, old: Meeting) -> set[str]:
        """The facts that both state, if they differ in none."""
        shared = self._facts.get(new, {}).keys() & self._earlier.facts[old].keys()
        return shared if shared and not self._differ(new, old) else set()

    @cached_property
    def _repeated(self) -> set[Meeting]:
        return {
            one for one in self._sheet.rows if one in self._earlier.holders and not self._differ(one, one)
        }

    @cached_property
    def _only_repeats(self) -> bool:
        """Whether every result that is new here is one that the same teams have had."""
        return all(
            any("winner" in self._repeats(new, old) for old in self._gone(new))
            for new, facts in self._facts.items()
            if "winner" in facts and new not in self._earlier.holders
        )

    @cached_property
    def _first(self) -> int:
        return min(meeting.start.at for meeting in self._sheet.rows)

    @cached_property
    def _by_teams(self) -> dict[tuple[object, ...], list[Meeting]]:
        found: dict[tuple[object, ...], list[Meeting]] = {}
        for meeting in self._sheet.rows:
            found.setdefault(meeting[:2], []).append(meeting)
        return found


def _one_game(one: Meeting, other: Meeting) -> bool:
    numbers_agree = one.nth == other.nth or None in (one.nth, other.nth)
    return numbers_agree and closeness(one.start, other.start) == SAME
