"""Tries every upset, and gathers what each did to the tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from math import ceil
from typing import TypeAlias

from snowpond.drills.comparing import Difference, Part, differences, parts_named, varying_parts
from snowpond.drills.trials import Setup, Trial, Variation, run_trial
from snowpond.engine.base.errors import SqlError
from snowpond.engine.syntax.names import Name
from snowpond.errors import Error
from snowpond.scheduler.upsets.failures import Step

Mapper: TypeAlias = Callable[[Callable[[Variation], Trial], Sequence[Variation]], Iterable[Trial]]
"""As `map`. It may run the trials side by side."""

_UNDELAYED_CONTROLS = 3  # a random value with few choices may come out the same once
_ODD_DELAY = timedelta(minutes=1, seconds=1, milliseconds=1)
_HOUR, _DAY, _WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)


@dataclass(frozen=True)
class Finding:
    step: Step
    """The statement that was made to fail, or one that the order of tasks matters to."""
    differences: tuple[Difference, ...]
    reordered: Sequence[str] = ()
    """The tasks that ran in the opposite order, if that was the upset."""
    is_root: bool = True
    ran_again: bool = True
    alike: list[Step] = field(default_factory=list)
    """The task's other statements whose failure does the same."""


@dataclass(frozen=True)
class Report:
    findings: Sequence[Finding]
    upsets: int
    not_reached: Sequence[Step]
    """Statements that did not come again, so that they could not be made to fail."""
    ignored: set[Part]
    varying: set[Part]
    never_ran: Sequence[str]


def drill(setup: Setup, ignore: Iterable[str], map_trials: Mapper = map) -> Report:
    """Raises `Error` if the undisturbed run fails, or runs no task."""
    expected, trial_of = run_trial(setup, Variation()), partial(run_trial, setup)
    if expected.errors:
        raise Error(expected.errors[0], hint="A drill needs a pipeline that works when nothing upsets it.")
    if not expected.steps:
        raise Error(
            f"No task ran in {setup.settle}", hint="Resume or execute one, give it work, or let it settle longer."
        )
    try:
        ignored = parts_named(ignore, expected.tables)
    except SqlError as error:
        raise Error(error.message) from None
    upsets = [Variation(failing=step) for step in expected.steps]
    upsets += [Variation(reverses_order=True)] if expected.contenders else []
    trials = list(zip(upsets, map_trials(trial_of, upsets), strict=True))
    suspects = [(upset, trial) for upset, trial in trials if any(differences(expected, trial, ignored))]
    controls = _controls(expected.span) if suspects else []
    varying = {
        part
        for control, trial in zip(controls, map_trials(trial_of, controls), strict=True)
        for part in varying_parts(expected, trial, is_delayed=bool(control.delay))
    }
    left_out, ran = ignored | varying, {step.owner for step in expected.steps}
    return Report(
        findings=list(_findings(expected, suspects, left_out)),
        upsets=len(upsets),
        not_reached=[upset.failing for upset, trial in trials if upset.failing and not trial.was_reached],
        ignored=ignored,
        varying={part for part in varying - ignored if part[1] is None or (part[0], None) not in left_out},
        never_ran=sorted(expected.tasks.keys() - ran),
    )


def _controls(span: timedelta) -> list[Variation]:
    """A retry is at most `span` late. A delay of whole hours, days or weeks shows that, and keeps to a cron's times."""
    whole = _HOUR if span <= _HOUR else _DAY if span <= _DAY else ceil(span / _WEEK) * _WEEK
    return [Variation(delay=delay) for delay in (*[timedelta()] * _UNDELAYED_CONTROLS, _ODD_DELAY, whole)]


def _findings(expected: Trial, suspects: Iterable[tuple[Variation, Trial]], left_out: set[Part]) -> Iterator[Finding]:
    by_effect: dict[tuple[str, tuple[Difference, ...]], Finding] = {}
    for upset, trial in suspects:
        if not (found := tuple(differences(expected, trial, left_out))):
            continue
        if (step := upset.failing) is None:
            yield Finding(_writer(expected, found[0].table), found, reordered=expected.contenders)
        elif earlier := by_effect.get((step.owner, found)):
            earlier.alike.append(step)
        else:
            finding = Finding(step, found, is_root=expected.tasks.get(step.owner, True), ran_again=trial.ran_again)
            by_effect[step.owner, found] = finding
            yield finding


def _writer(expected: Trial, table: str) -> Step:
    """Of the statements of the tasks that changed places, one that names the table if any does."""
    name = Name.parse(table).last.text
    return min(expected.steps, key=lambda step: (step.owner not in expected.contenders, name not in step.shape))
