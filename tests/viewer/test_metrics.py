def test_a_measured_table_shows_its_latest_values(viewed):
    viewed.sql(
        "CREATE TABLE t AS SELECT NULL::INT AS n",
        "ALTER TABLE t ADD DATA METRIC FUNCTION SNOWFLAKE.CORE.NULL_COUNT ON (n) EXPECTATION whole (VALUE = 0)",
    )
    viewed.advance("1 hour")
    [node] = [each for each in viewed.picture()["nodes"] if each["kind"] == "TABLE"]
    assert (node["state"]["words"], node["facts"]) == ("Expectation violated", {"NULL_COUNT(N)": "1"})
    viewed.sql("UPDATE t SET n = 1")
    viewed.advance("1 hour")
    [node] = [each for each in viewed.picture()["nodes"] if each["kind"] == "TABLE"]
    assert (node["state"]["words"], node["facts"]) == ("1 row", {"NULL_COUNT(N)": "0"})
