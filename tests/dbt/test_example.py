"""examples/dbt, as its page in the manual runs it."""

import json
import shutil
from decimal import Decimal

import pytest

from snowpond import Snowpond
from support.dbt import dbt
from support.programs import ROOT

EXAMPLE = ROOT / "examples" / "dbt"
REVENUE = "SELECT product, paid FROM analytics.revenue ORDER BY product"
FIRST_REVENUE = [("Green tea", Decimal("11.50")), ("Mug", Decimal("8.00")), ("Teapot", Decimal("0.00"))]


@pytest.mark.snowpond(init=EXAMPLE / "setup.sql")
def test_it_builds_twice_with_changed_input(snowpond, tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "dbt", ignore=shutil.ignore_patterns("target"))
    dbt(snowpond, project, "build")
    assert snowpond.sql(REVENUE) == FIRST_REVENUE

    snowpond.sql("""
        INSERT INTO raw.events (payload) SELECT PARSE_JSON(column1) FROM VALUES
            ('{"id": 2, "status": "paid", "items": [{"sku": "pot", "count": 1}]}'),
            ('{"id": 3, "status": "paid", "items": [{"sku": "tea", "count": 10}]}')
    """)
    seed = project / "seeds" / "products.csv"
    seed.write_text(seed.read_text().replace("8.00", "9.25"))
    snowpond.advance("1 hour")
    dbt(snowpond, project, "build")
    assert [paid for _, paid in snowpond.sql(REVENUE)] == [Decimal("69.00"), Decimal("9.25"), Decimal("24.50")]
    history = "SELECT order_id, status, dbt_valid_to IS NULL FROM analytics.order_history ORDER BY 1, 3"
    assert snowpond.sql(history) == [(1, "paid", True), (2, "open", False), (2, "paid", True), (3, "paid", True)]
    changes = "SELECT order_id, status, metadata$action FROM analytics.order_changes ORDER BY 1, 3"
    assert snowpond.sql(changes) == [(2, "open", "DELETE"), (2, "paid", "INSERT"), (3, "paid", "INSERT")]

    dbt(snowpond, project, "docs", "generate")
    revenue = json.loads((project / "target" / "catalog.json").read_text())["nodes"]["model.shop.revenue"]
    assert revenue["metadata"]["comment"] == "What each product has brought in."
    paid = revenue["columns"]["paid"]
    assert (paid["type"], paid["comment"]) == ("numeric(12,2)", "Open orders don't count.")


def test_a_scheduled_task_builds_it(monkeypatch):
    monkeypatch.chdir(ROOT)
    with Snowpond(init=EXAMPLE / "setup.sql", strict=True) as pond:
        pond.run(EXAMPLE / "schedule.sql")
        pond.advance("1 hour")
        runs = "SELECT name, state, error_message FROM snowflake.account_usage.task_history"
        assert pond.sql(runs) == [("BUILD_SHOP", "SUCCEEDED", None)]
        assert pond.sql(REVENUE) == FIRST_REVENUE
