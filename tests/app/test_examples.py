import subprocess
import sys

from support.programs import ROOT, ServerProcess, require

EXAMPLES = ROOT / "examples"


def test_orders_reach_the_summaries_through_psql():
    psql = require("psql")
    script = """
        ALTER TASK analytics.feed_orders SUSPEND;
        \\echo inserted
        INSERT INTO raw.orders (customer, product, amount) VALUES ('east', 'urn', 100), ('east', 'urn', 50);
        SELECT SYSTEM$ADVANCE_CLOCK('10 seconds') AS now \\gset
        SELECT * FROM analytics.product_sales WHERE product = 'urn';
        \\echo updated
        UPDATE raw.orders SET amount = 70 WHERE amount = 50;
        SELECT SYSTEM$ADVANCE_CLOCK('10 seconds') AS now \\gset
        SELECT * FROM analytics.customer_spend WHERE customer = 'east';
        \\echo deleted
        DELETE FROM raw.orders WHERE amount <> 70;
        SELECT SYSTEM$ADVANCE_CLOCK('10 seconds') AS now \\gset
        SELECT * FROM analytics.product_sales;
        \\echo fed
        ALTER TASK analytics.feed_orders RESUME;
        SELECT SYSTEM$ADVANCE_CLOCK('45 seconds') AS now \\gset
        SELECT SUM(orders) FROM analytics.product_sales;
    """
    with ServerProcess("--init", EXAMPLES / "orders", "--clock", "2030-01-07") as server:
        command = [psql, "-XAqt", "-v", "ON_ERROR_STOP=1", server.url]
        output = subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout
    assert output.split() == [
        "inserted",
        "urn|2|150.00",
        "updated",
        "east|2|170.00",
        "deleted",
        "urn|1|70.00",
        "fed",
        "13",
    ]


def test_the_dynamic_tables_follow_a_correction_incrementally(snowpond):
    snowpond.run(EXAMPLES / "dynamic_tables")
    assert snowpond.sql("SELECT room, highest FROM too_warm") == [("pantry", 21.5)]
    assert snowpond.sql("""
        SELECT refresh_action, statistics:numInsertedRows, statistics:numDeletedRows
        FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY(NAME => 'too_warm'))
        WHERE refresh_trigger = 'SCHEDULED' AND refresh_action <> 'NO_DATA' ORDER BY data_timestamp
    """) == [("INCREMENTAL", 2, 0), ("INCREMENTAL", 0, 1)]


def test_the_users_suite_passes():
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", EXAMPLES / "testing"]
    assert "3 passed" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
