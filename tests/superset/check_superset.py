"""Apache Superset in a browser. It has a virtual environment of its own, so `make superset` runs this."""

import json
import os
import secrets
import signal
import socket
import subprocess
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from support.programs import ROOT, require

pytestmark = pytest.mark.timeout(900)
PASSWORD = secrets.token_hex()
PIPELINE = """
CREATE TABLE orders (region VARCHAR, amount NUMBER(9, 2));
CREATE STREAM new_orders ON TABLE orders;
INSERT INTO orders VALUES ('north', 1.25), ('north', 2), ('south', 10);
CREATE DYNAMIC TABLE totals TARGET_LAG = '1 minute' WAREHOUSE = compute_wh AS
    SELECT region, SUM(amount) AS total FROM orders GROUP BY region;
"""


@pytest.fixture
def superset(snowpond, tmp_path):
    """Its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {
        **os.environ,
        "PATH": f"{ROOT / '.venv-superset/bin'}{os.pathsep}{os.environ['PATH']}",
        "SUPERSET_HOME": str(tmp_path),
        "SUPERSET_SECRET_KEY": secrets.token_hex(),
        "ADMIN_PASSWORD": PASSWORD,
        "SNOWPOND_URL": snowpond.url,
    }
    command = [ROOT / "examples/superset/start.sh", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=environment, cwd=tmp_path, start_new_session=True) as process:
        try:
            while not is_listening(port):
                assert process.poll() is None, "Superset did not start"
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def page(superset):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=require("chromium")).new_page(base_url=superset)
        page.set_default_timeout(120_000)
        page.goto("/login/")
        page.fill("#username", "admin")
        page.fill("#password", PASSWORD)
        page.press("#password", "Enter")
        page.wait_for_url("**/welcome/")
        yield page


def api(page, path, **body):
    if body:
        headers = {"X-CSRFToken": api(page, "security/csrf_token/")["result"]}
        response = page.request.post(f"/api/v1/{path}", data=body, headers=headers)
    else:
        response = page.request.get(f"/api/v1/{path}")
    assert response.ok, response.text()
    return response.json()


def drawn(page, chart):
    """The rows that Superset fetched to draw the chart."""
    with page.expect_response("**/api/v1/chart/data*") as fetch:
        page.goto(f"/explore/?slice_id={chart}&standalone=1&force=true")
    expect(page.locator(".chart-container canvas").first).to_be_visible(timeout=120_000)
    return sorted(tuple(row.values()) for row in fetch.value.json()["result"][0]["data"])


def test_it_connects_lists_the_tables_and_charts_a_dynamic_table(snowpond, page):
    snowpond.sql(PIPELINE)
    assert api(page, "database/test_connection/", sqlalchemy_uri=snowpond.url) == {"message": "OK"}
    [database] = api(page, "database/")["ids"]
    assert "public" in api(page, f"database/{database}/schemas/")["result"]
    listed = api(page, f"database/{database}/tables/?q=(schema_name:public)")["result"]
    kinds = {each["value"]: each["type"] for each in listed}
    assert kinds == {"orders": "table", "totals": "table", "new_orders": "view"}

    dataset = api(page, "dataset/", database=database, schema="public", table_name="totals")["id"]
    columns = api(page, f"dataset/{dataset}")["result"]["columns"]
    assert {each["column_name"]: each["type"] for each in columns} == {"region": "TEXT", "total": "NUMERIC(38, 2)"}
    total = {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "total"}, "label": "total"}
    bars = {"viz_type": "echarts_timeseries_bar", "x_axis": "region", "metrics": [total]}
    source = {"datasource_id": dataset, "datasource_type": "table"}
    chart = api(page, "chart/", slice_name="Totals", viz_type=bars["viz_type"], params=json.dumps(bars), **source)["id"]
    assert drawn(page, chart) == [("north", 3.25), ("south", 10)]

    snowpond.sql("INSERT INTO orders VALUES ('south', 5)")
    snowpond.advance("1 minute")
    assert drawn(page, chart) == [("north", 3.25), ("south", 15)]
    page.screenshot(path=ROOT / "build/superset.png")
