import re

import pytest

from snowpond import Error, Snowpond
from support.programs import ROOT

BLOCKS = dict(re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/access.md").read_text(), re.MULTILINE | re.DOTALL))
GRANTS = re.findall(r"^GRANT (?!ROLE).*", BLOCKS["sql"], re.MULTILINE)


def run_example(folder, monkeypatch, script):
    (folder / "pipeline.sql").write_text(script)
    monkeypatch.chdir(folder)
    names = {"Snowpond": Snowpond, "Error": Error, "pytest": pytest}
    exec(BLOCKS["python"], names)
    names["test_the_analyst_sees_the_takings_and_not_the_orders"]()


def test_it_passes(tmp_path, monkeypatch):
    run_example(tmp_path, monkeypatch, BLOCKS["sql"])


@pytest.mark.parametrize("grant", GRANTS)
def test_it_has_no_grant_to_spare(tmp_path, monkeypatch, grant):
    with pytest.raises(Error, match=r"not authorized|privilege"):
        run_example(tmp_path, monkeypatch, BLOCKS["sql"].replace(grant, ""))
