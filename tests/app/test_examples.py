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


def test_a_task_s_python_procedure_adds_each_sale_once_and_fails_with_its_traceback(snowpond):
    snowpond.run(EXAMPLES / "python")
    for sales in "('north', 10), ('north', 2.5)", "('north', 1), ('south', 4)", "('south', -1)":
        snowpond.sql(f"INSERT INTO sales VALUES {sales}")
        snowpond.advance("10 seconds")
    assert snowpond.sql("SELECT shop, total::FLOAT FROM shop_totals ORDER BY shop") == [("north", 13.5), ("south", 4)]
    [(error,)] = snowpond.sql("SELECT error_message FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(ERROR_ONLY => TRUE))")
    assert "line 7, in add_new_sales" in error
    assert "ValueError: 1 sale(s) have a negative amount" in error
    assert snowpond.sql("SELECT COUNT(*) FROM new_sales") == [(1,)]
