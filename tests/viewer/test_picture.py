def states(picture):
    return {node["name"]: node["state"]["words"] for node in picture["nodes"]}


def test_looking_leaves_no_trace(viewed, caplog):
    viewed.sql(
        "CREATE TABLE busy (n INT); CREATE STREAM filled ON TABLE busy; INSERT INTO busy VALUES (1), (2)",
        "CREATE TABLE still (n INT); CREATE STREAM drained ON TABLE still",
    )
    viewed.advance("1 day")
    streams, history = viewed.sql("SHOW STREAMS"), "SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY"
    [(queries,)] = viewed.sql(history)
    with caplog.at_level("DEBUG", "snowpond"):
        for _ in range(2):
            assert states(viewed.picture()).items() >= {"FILLED": "2 pending", "DRAINED": "Empty"}.items()
    assert viewed.sql(history) == [(queries + 1,)]
    assert viewed.sql("SHOW STREAMS") == streams
    assert caplog.records == []


def test_the_states_of_each_kind(viewed):
    viewed.sql(
        "CREATE STAGE files; CREATE TABLE raw (n INT); CREATE TABLE unused (n INT)",
        "CREATE PIPE loader AUTO_INGEST = TRUE AS COPY INTO raw FROM @files",
        "CREATE TABLE gone (n INT); CREATE STREAM orphan ON TABLE gone",
        "CREATE PIPE stuck AS COPY INTO gone FROM @files; DROP TABLE gone",
        "CREATE DYNAMIC TABLE fine TARGET_LAG = '1 minute' WAREHOUSE = compute_wh AS SELECT n FROM raw",
        "CREATE DYNAMIC TABLE broken TARGET_LAG = '1 minute' WAREHOUSE = compute_wh AS SELECT 1 / n AS n FROM raw",
        "CREATE TASK nightly SCHEDULE = 'USING CRON 0 3 * * * UTC' AS SELECT 1; ALTER TASK nightly RESUME",
        "COPY INTO @files FROM (SELECT 0)",
    )
    viewed.advance("2 minutes")
    picture = viewed.picture()
    assert states(picture) == {
        "FILES": "Internal",
        "LOADER": "Loaded",
        "STUCK": "Stopped",
        "RAW": "1 row",
        "ORPHAN": "Stale",
        "FINE": "Within target",
        "BROKEN": "Failed",
        "NIGHTLY": "Scheduled",
    }
    nodes = {node["name"]: node for node in picture["nodes"]}
    assert "Division by zero" in nodes["BROKEN"]["message"]
    assert 0 <= nodes["FINE"]["lag"] <= nodes["FINE"]["target_lag"] == 60
    assert nodes["NIGHTLY"]["due"] == "2030-01-07T03:00:00Z"
    assert (picture["now"], picture["frozen"]) == ("2030-01-07T00:02:00Z", True)


def test_a_state_outlasts_the_history(viewed):
    viewed.sql(
        "CREATE TASK t SCHEDULE = '1 minute' SUSPEND_TASK_AFTER_NUM_FAILURES = 1 AS SELECT 1 / 0; ALTER TASK t RESUME",
        "CREATE TASK child AFTER t AS SELECT 1; ALTER TASK child RESUME",
    )
    viewed.advance("1 minute")
    assert states(viewed.picture()) == {"T": "Failed", "CHILD": "Impacted"}
    viewed.advance("400 days")
    assert states(viewed.picture())["T"] == "Failed"


def test_a_long_reach_is_sampled_and_keeps_the_failures(viewed):
    viewed.sql(
        "CREATE TASK t SCHEDULE = '1 minute' AS SELECT 1 / (MINUTE(CURRENT_TIMESTAMP()) - 7); ALTER TASK t RESUME"
    )
    viewed.advance("3 hours")
    runs = viewed.picture(reach=86400)["runs"]
    assert len(runs) < 40
    assert [run["start"][11:16] for run in runs if run["state"]["tone"] == "bad"] == ["02:07", "01:07", "00:07"]


def test_a_mended_task_is_no_longer_failing_but_its_run_keeps_the_old_sql(viewed):
    viewed.sql("CREATE TASK t SCHEDULE = '1 minute' AS SELECT 1 / 0; ALTER TASK t RESUME")
    viewed.advance("1 minute")
    viewed.sql("CREATE OR REPLACE TASK t AS SELECT 1")
    picture = viewed.picture()
    assert states(picture) == {"T": "Idle"}
    assert [(run["state"]["words"], run["sql"]) for run in picture["runs"]] == [("Failed", "SELECT 1 / 0")]


def test_it_needs_no_particular_database(viewed):
    viewed.sql(
        "CREATE DATABASE shop; CREATE TASK tick AS SELECT 1; EXECUTE TASK tick; CREATE TABLE t (n INT)",
        "CREATE DYNAMIC TABLE d TARGET_LAG = DOWNSTREAM WAREHOUSE = compute_wh AS SELECT n FROM t",
        "DROP DATABASE snowpond",
    )
    assert states(viewed.picture()) == {"TICK": "Succeeded", "T": "0 rows", "D": "Active"}


def test_alerts_and_data_metrics_have_nodes_and_lanes(viewed):
    viewed.sql(
        "CREATE TABLE raw (n INT); INSERT INTO raw VALUES (NULL)",
        "CREATE ALERT gaps SCHEDULE = '1 hour' IF (EXISTS (SELECT * FROM raw WHERE n IS NULL)) THEN SELECT 1",
        "ALTER ALERT gaps RESUME",
        "ALTER TABLE raw ADD DATA METRIC FUNCTION SNOWFLAKE.CORE.NULL_COUNT ON (n) EXPECTATION whole (VALUE = 0)",
    )
    viewed.advance("2 hours")
    picture = viewed.picture()
    assert states(picture) == {"RAW": "Expectation violated", "GAPS": "Triggered", "NULL_COUNT(N)": "Violated"}
    assert sorted(edge["link"] for edge in picture["edges"]) == ["READ", "WHEN"]
    assert sorted(run["state"]["words"] for run in picture["runs"]) == ["Triggered"] * 2 + ["Violated"] * 2


def test_an_external_table_and_a_git_repository_are_linked_to_what_they_feed(viewed):
    viewed.sql(
        "CREATE STAGE far URL = 's3://far/'; CREATE EXTERNAL TABLE outside LOCATION = @far REFRESH_ON_CREATE = FALSE",
        "CREATE API INTEGRATION hub API_PROVIDER = git_https_api API_ALLOWED_PREFIXES = ('https://git.invalid/')",
        "CREATE GIT REPOSITORY repo ORIGIN = 'https://git.invalid/r' API_INTEGRATION = hub",
        "CREATE TASK deploy AS EXECUTE IMMEDIATE FROM @repo/branches/main/deploy.sql",
    )
    picture = viewed.picture()
    assert states(picture) == {"FAR": "External", "OUTSIDE": "Defined", "REPO": "Read-only", "DEPLOY": "Idle"}
    assert len(picture["edges"]) == 2
