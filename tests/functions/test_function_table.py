import re
import runpy
from pathlib import Path

import psycopg
import pytest

from snowpond.engine.compiler.binder.function_reference import categories

ROOT = Path(__file__).parents[2]
LISTING = runpy.run_path(str(ROOT / "docs" / "list_functions.py"))


def failure(connection, text):
    with pytest.raises(psycopg.Error) as caught:
        connection.execute(text)
    return caught.value.diag


@pytest.fixture
def connection(snowpond):
    with psycopg.connect(snowpond.url, autocommit=True, prepare_threshold=None) as opened:
        yield opened


def test_the_page_of_functions_is_current():
    assert LISTING["PAGE"].read_text(encoding="utf-8") == LISTING["page"](), "Run docs/list_functions.py"


def test_every_function_is_called_by_some_test():
    tests = [path for pattern in ("*.sql", "*.py") for path in (ROOT / "tests").rglob(pattern)]
    text = "".join(path.read_text(encoding="utf-8") for path in tests).upper()
    called = set(re.findall(r"\b(?:CURRENT_\w+|LOCALTIME\w*|[\w$]+(?=\())", text))
    assert [name for name in LISTING["implemented"]() if name.rpartition(".")[2] not in called] == []


def test_the_rest_of_the_reference_is_refused_by_name(connection):
    working = set(LISTING["implemented"]())
    for name in {name.replace("*", "SOME") for names in categories().values() for name in names} - working:
        error = failure(connection, f"SELECT {name}(1)")
        assert (error.sqlstate, name in error.message_primary) == ("0A000", True), error.message_primary


def test_a_typo_gets_a_suggestion(connection):
    error = failure(connection, "SELECT COALESE(1, 2)")
    assert (error.sqlstate, error.message_hint) == ("42883", "Did you mean COALESCE?")


@pytest.mark.parametrize("call", ["read_text('x')", "list_value(1)", "python_digest('md5', X'00')"])
def test_duckdbs_own_functions_are_out_of_reach(connection, call):
    assert failure(connection, f"SELECT {call}").sqlstate == "42883"
