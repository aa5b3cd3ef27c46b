"""Plays a conformance case with damaged copies of its statements among them, and reports what is never acceptable."""

import logging
import re
from contextlib import contextmanager
from functools import cache
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from snowpond.engine.syntax.scanner import scan
from support.cases.playing import player_for
from support.cases.reading import Action, read_cases
from support.programs import ROOT

ODD_WORDS = [
    *("(", ")", "()", ",", "=", ".", "..", "*", "-", "@", "@~", "$1", "$x", ":x", "?", "NULL", "TRUE", "DEFAULT"),
    *("0", "-1", "1.5", "1e400", "9" * 19, "9" * 40, "²", "''", "' '", "'\\0'", "'\\ud800'", "'é'", "'['", "'%'"),
    *('""', '"a.b"', "a.b.c.d", "[]", "{}", "(1, 2)", "('a')", "(a = 1)", "(SELECT 1)", "IDENTIFIER('')"),
]
ODD_TEXTS = ["", " ", "0", "-1", "9" * 25, "²", "*", "/", "//", "..", "(", "[", "{", "\\\\", "\\0", "é", "L", "60"]
_SLOW = re.compile(r"SYSTEM\$WAIT|DBT", re.IGNORECASE)
_LEAK = re.compile(r"Python exception|\b(?:staging\.s\d|_row\b|duckdb)", re.IGNORECASE)


@cache
def cases_in(*patterns):
    """Those that need no real time to pass, and no process of their own."""
    paths = sorted(path for pattern in patterns for path in (ROOT / "tests/cases").glob(pattern))
    return [case for path in paths for case in read_cases(path) if all(map(_is_quick, case.steps))]


def damaged(text, vocabulary, chance):
    words = _words(text)
    for _ in range(chance.choice([1, 1, 1, 2])):
        place = chance.randrange(len(words)) if words else 0
        values = [index for index, word in enumerate(words) if word[0] in "'0123456789"]
        match chance.randrange(7):
            case 0:
                del words[place : place + chance.choice([1, 2, 3, len(words)])]
            case 1:
                words[place:place] = words[place : place + chance.randint(1, 3)]
            case 2:
                words[place:place] = _words(chance.choice(vocabulary))[-chance.randint(1, 4) :]
            case 3:
                words[place : place + 1] = [chance.choice(_words(chance.choice(vocabulary)))]
            case 4 if values:
                place = chance.choice(values)
                words[place] = f"'{damaged_text(words[place].strip(chr(39)), chance)}'"
            case kind:
                place = chance.choice(values) if values and kind == 5 else place
                words[place : place + 1] = [chance.choice(ODD_WORDS)]
    return " ".join(words)


def damaged_text(text, chance):
    pieces = re.findall(r"\w+|.", text, re.DOTALL)
    place = chance.randint(0, len(pieces))
    pieces[place : place + chance.randint(0, 1)] = [chance.choice(ODD_TEXTS)]
    return "".join(pieces)


def faults_of(case, chance, copies):
    """Each is a statement and what was wrong with its outcome."""
    texts = [step.text for step in case.steps if not isinstance(step, Action)]
    faults = []
    with TemporaryDirectory() as folder, _logged_errors() as logged, player_for(case, Path(folder)) as player:
        player.execute("ALTER ACCOUNT SET STATEMENT_TIMEOUT_IN_SECONDS = 1")
        for step in case.steps:
            if isinstance(step, Action):
                player.act(step)
                continue
            for text in (*(damaged(step.text, texts, chance) for _ in range(copies)), step.text):
                problems = [*_problems(player, text), *(logging.Formatter().format(each) for each in logged)]
                logged.clear()
                faults += [(text, "\n".join(problems))] if problems else []
    return faults


def _problems(player, text):
    try:
        player.execute(text)
    except psycopg.Error as error:
        if error.sqlstate is None or error.sqlstate.startswith("XX") or _LEAK.search(str(error)):
            yield f"{error.sqlstate}: {error}"
            player.disconnect()


def _words(text):
    """What touches stays together, as in `a.b` and `>=`, unless it is a bracket or a comma."""
    words, last_end = [], None
    for _, start, end in scan(text):
        is_joined = start == last_end and text[start] not in "(),;'" and words[-1][-1] not in "(),;"
        words.append(words.pop() + text[start:end] if is_joined else text[start:end])
        last_end = end
    return words


def _is_quick(step):
    if isinstance(step, Action):
        return step.verb == "file"
    return not step.patience and not _SLOW.search(step.text)


@contextmanager
def _logged_errors():
    handler, log = BufferingHandler(capacity=10_000), logging.getLogger("snowpond")
    handler.setLevel(logging.ERROR)
    log.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)
