"""Keeps docs/objects.md true."""

import re

from snowpond import Error
from snowpond.engine.features.stored_only.kinds import STORED_ONLY
from snowpond.engine.syntax import reference
from support.programs import ROOT

NO_KINDS_OF_THEIR_OWN = {"INTEGRATION", "TASK GRAPH"}


def listed(heading):
    section = (ROOT / "docs/objects.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [kind for row in section.splitlines() if row.startswith("|") for kind in re.findall(r"`(.+?)`", row)]


def test_the_page_has_every_kind_once():
    kinds = [kind for heading in ("Working", "Stored only", "Refused") for kind in listed(heading)]
    assert sorted(kinds) == sorted(set(reference.kinds()) - NO_KINDS_OF_THEIR_OWN)
    assert {kind.KIND for kind in STORED_ONLY} <= set(listed("Stored only"))


def test_just_the_kinds_that_it_calls_refused_are_refused_under_their_whole_names(snowpond):
    def is_refused(command):
        try:
            snowpond.sql(f"{command} x")
        except Error as error:
            return error.message.startswith(f"{command} is not supported by snowpond")
        return False

    kinds = set(reference.kinds()) - NO_KINDS_OF_THEIR_OWN
    assert {kind for kind in kinds if is_refused(f"CREATE {kind}")} == set(listed("Refused"))
    assert [kind for kind in listed("Refused") if not is_refused(f"DROP {kind}")] == []
