"""One project with every kind of model, built again and again by four threads as its source changes."""

from decimal import Decimal

import psycopg

from support.dbt import dbt, write_project

SOURCE = "select * from {{ source('raw', 'items') }}"
NEWER = SOURCE + " {% if is_incremental() %} where batch > (select max(batch) from {{ this }}) {% endif %}"
INCREMENTAL = "materialized='incremental', "
KEYED = INCREMENTAL + "unique_key='id', "
MODELS = {
    "copied": ("materialized='table', indexes=[{'columns': ['id'], 'unique': true}]", SOURCE),
    "seen": ("grants={'select': ['ann']}", "select * from {{ ref('copied') }}"),
    "kept": ("materialized='materialized_view', indexes=[{'columns': ['id']}]", "select * from {{ ref('seen') }}"),
    "changing": ("materialized=var('kind', 'view'), post_hook='create or replace task tally as select 1'", SOURCE),
    "appended": (
        INCREMENTAL + "incremental_strategy='append', grants={'select': var('to', ['ann', 'bo'])}",
        NEWER.replace("*", "id, name, batch"),
    ),
    "replaced": (KEYED + "incremental_strategy='delete+insert', on_schema_change='sync_all_columns'", NEWER),
    "merged": (KEYED + "incremental_strategy='merge', on_schema_change='append_new_columns'", NEWER),
    "batched": (
        KEYED + "incremental_strategy='microbatch', event_time='day', batch_size='day', begin='2030-01-01'",
        "select id, name, day from {{ source('raw', 'items') }}",
    ),
}
SOURCES = "sources: [{name: raw, schema: public, tables: [{name: items, config: {event_time: day}}]}]"


def models(chosen):
    files = {f"models/{name}.sql": f"{{{{ config({config}) }}}} {query}" for name, (config, query) in chosen.items()}
    return {**files, "models/sources.yml": SOURCES}


def test_every_kind_of_model_follows_its_source(snowpond, tmp_path):
    def run(day, *flags):
        dbt(snowpond, tmp_path, "run", "--event-time-start", day, "--event-time-end", "2030-01-03", *flags)

    def rows(model, columns="id, name"):
        return snowpond.sql(f"SELECT {columns} FROM {model} ORDER BY ALL")

    write_project(tmp_path, models(MODELS))
    snowpond.sql("""
        CREATE TABLE items (id INT, name VARCHAR(3), day DATE, batch INT, spare TIME);
        INSERT INTO items VALUES (1, 'one', '2030-01-01', 1, NULL), (2, 'two', '2030-01-02', 1, NULL)
    """)
    run("2030-01-01")
    assert {name: rows(name) for name in MODELS} == {name: [(1, "one"), (2, "two")] for name in MODELS}

    snowpond.sql("""
        CREATE DYNAMIC TABLE downstream TARGET_LAG = '1 minute' WAREHOUSE = compute_wh AS SELECT id, name FROM copied;
        ALTER TABLE items ALTER name TYPE VARCHAR(9);
        ALTER TABLE items DROP spare;
        ALTER TABLE items ADD price NUMBER(5, 2);
        UPDATE items SET name = 'second', batch = 2, price = 5.75 WHERE id = 2;
        INSERT INTO items VALUES (3, 'third', '2030-01-02', 2, NULL)
    """)
    run("2030-01-02", "--vars", "{kind: table, to: [bo, cy]}")
    snowpond.advance("1 minute")
    latest = [(1, "one"), (2, "second"), (3, "third")]
    expected = {**dict.fromkeys([*MODELS, "downstream"], latest), "appended": sorted([*latest, (2, "two")])}
    assert {name: rows(name) for name in expected} == expected
    assert rows("replaced", "max(price)") == rows("merged", "max(price)") == [(Decimal("5.75"),)]
    spare = "SELECT lower(table_name) FROM information_schema.columns WHERE column_name = 'SPARE' ORDER BY 1"
    assert {("merged",), ("replaced",)} & set(snowpond.sql(spare)) == {("merged",)}
    grantees = 'SHOW GRANTS ON TABLE appended ->> SELECT "grantee_name" FROM $1 WHERE "privilege" = \'SELECT\''
    assert sorted(snowpond.sql(grantees)) == [("BO",), ("CY",)]
    with psycopg.connect(snowpond.url) as client:
        indexed = client.execute("SELECT tablename FROM pg_indexes ORDER BY 1").fetchall()
    assert indexed == [("copied",), ("kept",)]

    run("2030-01-01", "--full-refresh")
    assert {name: rows(name) for name in MODELS} == dict.fromkeys(MODELS, latest)
    assert snowpond.sql("SHOW OBJECTS LIKE '%dbt%'") == []
    assert snowpond.sql('SHOW TASKS ->> SELECT "name" FROM $1') == [("TALLY",)]


def test_a_failed_run_leaves_each_model_as_it_was(snowpond, tmp_path):
    fragile = ("materialized='table'", "select id, (1 / (2 - batch))::int as batch from items")
    write_project(tmp_path, models({"fragile": fragile, "replaced": MODELS["replaced"]}))
    snowpond.sql("CREATE TABLE items (id INT, batch INT); INSERT INTO items VALUES (1, 1)")
    dbt(snowpond, tmp_path, "run")
    snowpond.sql("ALTER TABLE replaced ADD CHECK (batch < 2) ENABLE NOVALIDATE; UPDATE items SET batch = 2")
    messages = {result.node.name: result.message for result in dbt(snowpond, tmp_path, "run", succeeds=False)}
    assert "Division by zero" in messages["fragile"]
    assert "CHECK" in messages["replaced"]  # in the INSERT, after its DELETE
    assert snowpond.sql("SELECT * FROM fragile UNION ALL SELECT * FROM replaced") == [(1, 1), (1, 1)]
