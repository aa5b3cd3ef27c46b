import pytest

DEFINITIONS = """
    CREATE SCHEMA shop COMMENT = 'it''s open';
    CREATE TAG tier ALLOWED_VALUES 'gold', 'tin';
    CREATE SEQUENCE ids START 5 INCREMENT 2 ORDER;
    CREATE TRANSIENT TABLE "Mixed case" (
        id INT AUTOINCREMENT PRIMARY KEY,
        code INT DEFAULT ids.NEXTVAL CHECK (code > 0),
        "label" VARCHAR(9) COLLATE 'en-ci' NOT NULL DEFAULT 'a\\\\b' WITH TAG (tier = 'tin') COMMENT 'shown',
        parent INT,
        CONSTRAINT up FOREIGN KEY (parent) REFERENCES "Mixed case" (id) RELY
    ) CLUSTER BY (id, LOWER("label")) COMMENT = 'stock';
    CREATE SECURE VIEW v (n COMMENT 'count') COMMENT = 'counted' AS SELECT COUNT(*) FROM "Mixed case";
    CREATE FUNCTION f(a NUMBER(5,2), b VARCHAR DEFAULT 'x') RETURNS VARCHAR IMMUTABLE AS $$ a || '''' || b $$;
    CREATE FUNCTION f() RETURNS TABLE (n INT) AS 'SELECT n FROM v';
    CREATE PROCEDURE p() RETURNS INT EXECUTE AS CALLER AS BEGIN RETURN 1; END;
    CREATE WAREHOUSE big WAREHOUSE_SIZE = XLARGE AUTO_SUSPEND = NULL MAX_CLUSTER_COUNT = 3 COMMENT = 'wide';
    CREATE STORAGE INTEGRATION lake TYPE = EXTERNAL_STAGE ENABLED = FALSE STORAGE_ALLOWED_LOCATIONS = ('s3://a/');
"""


@pytest.mark.parametrize(("kind", "name"), [("SCHEMA", "shop"), ("WAREHOUSE", "big"), ("INTEGRATION", "lake")])
@pytest.mark.parametrize("qualified", [False, True])
def test_the_script_makes_the_same_object_again(snowpond, kind, name, qualified):
    snowpond.sql(DEFINITIONS)
    question = f"SELECT GET_DDL('{kind}', '{name}', {qualified})"
    [(script,)] = snowpond.sql(question)
    snowpond.sql(f"DROP {kind} {name}")
    snowpond.sql(script)
    assert snowpond.sql(question) == [(script,)]


def test_a_table_has_its_keys_out_of_line_and_no_generated_names(snowpond):
    snowpond.sql("CREATE TABLE t (id INT PRIMARY KEY, city VARCHAR(20) DEFAULT 'Oslo')")
    assert snowpond.sql("SELECT GET_DDL('table', 't')") == [
        (
            "create or replace TABLE T (\n"
            "\tID NUMBER(38,0) NOT NULL,\n"
            "\tCITY VARCHAR(20) DEFAULT 'Oslo',\n"
            "\tprimary key (ID)\n"
            ");",
        )
    ]


def test_a_function_is_named_with_its_argument_types(snowpond):
    snowpond.sql(DEFINITIONS)
    [(script,)] = snowpond.sql("SELECT GET_DDL('FUNCTION', 'shop.f(number, string)')")
    assert script.startswith("CREATE OR REPLACE FUNCTION F(A NUMBER(5,2), B VARCHAR(16777216) DEFAULT 'x')\n")
