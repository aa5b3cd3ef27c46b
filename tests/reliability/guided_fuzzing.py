"""`make fuzz`: atheris chooses the inputs of a Hypothesis test by the code that they reach.

python -m reliability.guided_fuzzing TARGET SECONDS
"""

import sys
from contextlib import ExitStack
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["snowpond"], enable_loader_override=False):
    from snowpond.engine.base.definitions import load_definitions
    from snowpond.engine.runtime.engine import Engine

    for part in ("engine", "scheduler", "proxy"):
        load_definitions(f"snowpond.{part}")

from dates import test_formats
from hypothesis import given
from hypothesis import strategies as st
from reliability import test_fuzzing
from reliability.mutating import cases_in, faults_of
from scripting import test_fuzzing as scripting
from snowflake_protocol import test_fuzz as requests
from wire import test_fuzz as messages

from snowpond import Snowpond
from snowpond.engine.base.settings import Settings
from support import snowflake, wire


@given(st.randoms(use_true_random=False))
def any_damaged_statement(chance):
    assert faults_of(chance.choice(cases_in("*/*.sql")), chance, copies=2) == []


def target(name, stack):
    """A test, and what its fixture would give it."""
    match name:
        case "statements":
            return any_damaged_statement, {}
        case "schedules":
            return test_fuzzing.test_a_damaged_schedule_is_refused_or_is_next_due_later, {}
        case "splitter":
            return scripting.test_the_splitter_drops_only_semicolons_blanks_and_comments, {}
        case "blocks":
            session = stack.enter_context(Engine(Settings())).connect()
            session.execute("ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 1")
            return scripting.test_a_damaged_block_gives_a_result_or_a_clear_error, {"session": session}
        case "formats":
            test = test_formats.test_any_format_writes_the_same_as_a_constant_and_from_a_column
            return test, {"pond": stack.enter_context(Snowpond())}
        case "wire":
            return messages.test_conversations, {"server": stack.enter_context(wire.listening())}
        case "http":
            return requests.test_requests, {
                "client": stack.enter_context(requests.signed_in(stack.enter_context(snowflake.listening())))
            }
    sys.exit(f"There is no target {name}")


def main(name, seconds):
    corpus = Path("build/fuzz", name)
    corpus.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        test, fixtures = target(name, stack)

        @given(st.fixed_dictionaries(test.hypothesis._given_kwargs))  # `fuzz_one_input` cannot pass a fixture on
        def with_fixtures(drawn):
            test.hypothesis.inner_test(**fixtures, **drawn)

        flags = [f"-max_total_time={seconds}", "-len_control=0", f"-artifact_prefix={corpus}-", str(corpus)]
        atheris.Setup([sys.argv[0], *flags], with_fixtures.hypothesis.fuzz_one_input)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
