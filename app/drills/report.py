"""A drill's report, for people and as JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from textwrap import shorten

from snowpond.drills.comparing import Cells, Difference, part_name
from snowpond.drills.drill import Finding, Report
from snowpond.engine.base.logs import visible
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.upsets.failures import Step

_SAMPLES = 3
_LONGEST_QUOTE = 60
_ONE_TRANSACTION = "Put them between BEGIN TRANSACTION and COMMIT. DDL commits, so create any work table before that."


def as_text(report: Report) -> str:
    paragraphs = ["\n".join(map(visible, _told(finding))) for finding in report.findings]
    return "\n\n".join([*paragraphs, summary(report)])


def as_json_lines(report: Report) -> Iterator[str]:
    for finding in report.findings:
        step = finding.step
        for difference in finding.differences:
            yield json.dumps(
                {
                    "upset": "order" if finding.reordered else "failure",
                    "task": step.owner,
                    "statement": step.text,
                    "procedure": step.procedure,
                    "line": step.line,
                    "table": difference.table,
                    "missing": len(difference.missing),
                    "extra": len(difference.extra),
                    "missing_rows": _samples(difference, difference.missing),
                    "extra_rows": _samples(difference, difference.extra),
                    "cure": _cure(finding),
                }
            )


def summary(report: Report) -> str:
    lists = {
        "Not compared, as they vary with the clock, a sequence or chance": sorted(map(part_name, report.varying)),
        "Ignored": sorted(map(part_name, report.ignored)),
        "Tasks that never ran": report.never_ran,
        "Not tried, as they did not run again": [_quoted(step) for step in report.not_reached],
    }
    found = _count(len(report.findings), "finding") if report.findings else "No finding"
    lines = [f"{found} in {_count(report.upsets, 'upset')}."]
    return "\n".join(
        visible(line) for line in lines + [f"{title}: {', '.join(each)}" for title, each in lists.items() if each]
    )


def _told(finding: Finding) -> Iterator[str]:
    step, effects = finding.step, _listed([_effect(each) for each in finding.differences])
    if finding.reordered:
        yield f"If {_listed([_short(task) for task in finding.reordered])} run in the opposite order, {effects}."
    else:
        yield f"If {_short(step.owner)} fails at {_place(step)} ({_quoted(step)}), {effects}."
    if finding.alike:
        yield f"  The same happens at {_listed(list(dict.fromkeys(map(_place, finding.alike))))}."
    for difference in finding.differences:
        for label, rows in (("Missing from", difference.missing), ("Extra in", difference.extra)):
            if rows and difference.columns:
                yield f"  {label} {difference.table} ({', '.join(difference.columns)}):"
                yield from (f"    {' | '.join(map(_shown, cells))}" for cells in rows[:_SAMPLES])
                yield from [f"    and {len(rows) - _SAMPLES:,} more"] if len(rows) > _SAMPLES else []
    if cure := _cure(finding):
        yield f"  {cure}"


def _cure(finding: Finding) -> str | None:
    if finding.reordered:
        return "These tasks may run side by side. Order them with AFTER, or give each a stream of its own."
    if finding.step.follows_commit:
        if any(difference.extra for difference in finding.differences):
            return f"Earlier statements had committed, and were not undone. {_ONE_TRANSACTION}"
        return f"An earlier statement had committed, and used up what this one needed. {_ONE_TRANSACTION}"
    if not finding.ran_again and not finding.is_root:
        return "It did not run again, as nothing made its root run. Set TASK_AUTO_RETRY_ATTEMPTS on the root."
    if not finding.is_root:
        return "The tasks before it had moved on by its next run. Set TASK_AUTO_RETRY_ATTEMPTS on the root."
    if not finding.ran_again:
        return "It did not run again. Set TASK_AUTO_RETRY_ATTEMPTS, or let the drill settle past its next run."
    return None


def _effect(difference: Difference) -> str:
    missing, extra = len(difference.missing), len(difference.extra)
    parts = [f"{_count(missing, 'row')} missing"] * bool(missing) + [_count(extra, "extra row")] * bool(extra)
    return f"{_short(difference.table)} ends with {' and '.join(parts)}"


def _samples(difference: Difference, rows: Sequence[Cells]) -> list[dict[str, str | None]]:
    return [dict(zip(difference.columns, cells, strict=True)) for cells in rows[:_SAMPLES]]


def _place(step: Step) -> str:
    return f"line {step.line}" + (f" of {step.procedure}" if step.procedure else "")


def _quoted(step: Step) -> str:
    return f"`{shorten(step.text, _LONGEST_QUOTE, placeholder=' ...')}`"


def _shown(cell: str | None) -> str:
    return "NULL" if cell is None else cell if len(cell) <= _LONGEST_QUOTE else f"{cell[:_LONGEST_QUOTE]}..."


def _short(full_name: str) -> str:
    return str(Name.parse(full_name).last)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last
