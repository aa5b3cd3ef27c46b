"""The SCHEDULE of a task, an alert or a data metric: an interval, or a cron expression in a time zone."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from snowpond.engine.base.clock import EPOCH
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.model.parameters import time_zone_named

_INTERVAL = re.compile(r"\s*([0-9]{1,9})\s*(seconds?|minutes?|hours?|s|m|h)\s*", re.IGNORECASE | re.ASCII)
_UNITS = {"s": timedelta(seconds=1), "m": timedelta(minutes=1), "h": timedelta(hours=1)}
_LONGEST_INTERVAL = timedelta(days=8)
_EXAMPLES = "Write '5 MINUTES' (or SECONDS, HOURS), or 'USING CRON 0 6 * * MON-FRI Europe/Lisbon'."


@dataclass(frozen=True)
class Interval:
    span: timedelta

    def next_after(self, instant: datetime, counting_from: datetime) -> datetime:
        return counting_from + ((instant - counting_from) // self.span + 1) * self.span


@dataclass(frozen=True)
class Cron:
    """A local time that does not exist is not run, and one that occurs twice is run twice."""

    expression: str
    zone: ZoneInfo

    def next_after(self, instant: datetime, counting_from: datetime) -> datetime | None:
        # If the clocks are about to go back, local times that have passed will come again.
        offsets = (when.astimezone(self.zone).utcoffset() for when in (instant, instant + timedelta(days=1)))
        start = instant.astimezone(UTC).replace(tzinfo=None) + min(offset or timedelta() for offset in offsets)
        later: list[datetime] = []
        for local in CronSim(self.expression, start):
            occurrences = self._occurrences(local)
            later += [each for each in occurrences if each > instant]
            if occurrences and min(occurrences) > instant:
                break
        return min(later, default=None)

    def _occurrences(self, local: datetime) -> set[datetime]:
        readings = {local.replace(tzinfo=self.zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
        return {each for each in readings if each.astimezone(self.zone).replace(tzinfo=None) == local}


def parse_span(text: str) -> timedelta | None:
    """`'5 MINUTES'` and the like."""
    match = _INTERVAL.fullmatch(text)
    return int(match[1]) * _UNITS[match[2][0].lower()] if match else None


@lru_cache(maxsize=4096)
def parse_schedule(text: str) -> Interval | Cron:
    words = text.split()
    if [word.upper() for word in words[:2]] == ["USING", "CRON"]:
        return _parse_cron(text, words[2:])
    if (span := parse_span(text)) is None:
        raise _invalid(text, "expected an interval or a cron expression")
    if not timedelta() < span <= _LONGEST_INTERVAL:
        raise _invalid(text, "the interval must be more than zero, and at most 8 days")
    return Interval(span)


def _parse_cron(text: str, words: list[str]) -> Cron:
    if len(words) != 6:
        raise _invalid(text, "a cron expression has five fields and a time zone")
    if (zone := time_zone_named(words[5])) is None:
        raise _invalid(text, f"there is no time zone '{words[5]}'")
    minute, hour, day, month, weekday = (word.upper() for word in words[:5])
    if "W" in day or "#" in weekday or "7" in weekday or any(_steps_from_last(field) for field in (day, weekday)):
        raise _invalid(text, "a cron day is 1-31 or L, and a day of the week 0-6, SUN-SAT or one such as 5L")
    weekday = ",".join("6" if term == "L" else term for term in weekday.split(","))
    expression = " ".join((minute, hour, _spelled_out(day, 1, 31), month, _spelled_out(weekday, 0, 6)))
    try:
        CronSim(expression, EPOCH)
    except (CronSimError, ValueError) as error:
        raise _invalid(text, f"{str(error).lower()} in the cron expression") from None
    return Cron(expression, ZoneInfo(zone))


def _steps_from_last(field: str) -> bool:
    return any("L" in term and "/" in term for term in field.split(","))


def _spelled_out(field: str, first: int, last: int) -> str:
    """Rewrites steps as ranges, since cronsim takes `*/2` for no restriction, and steps on to a second Sunday, 7."""

    def spell(term: str) -> str:
        start, slash, step = term.partition("/")
        return term if not slash or "-" in start else f"{first if start == '*' else start}-{last}/{step}"

    return ",".join(map(spell, field.split(",")))


def _invalid(text: str, problem: str) -> SqlError:
    return SqlError(f"Invalid SCHEDULE '{text}': {problem}", Condition.INVALID_ARGUMENT, hint=_EXAMPLES)
