-- case: SCOPED TEMPORARY objects belong to their session
CREATE OR REPLACE SCOPED TEMPORARY TABLE t (a INT);
CREATE SCOPED TEMPORARY STAGE IF NOT EXISTS s;
CREATE SCOPED TEMPORARY FILE FORMAT f TYPE = CSV;
CREATE SCOPED TEMPORARY VIEW v AS SELECT COUNT(*) n FROM t;
SELECT * FROM v;
--> 0
-- on: b
SELECT * FROM t;
--! does not exist
LIST @s;
--! does not exist

-- case: DATA_TYPE_ALIAS is the type as it was last declared
-- source: https://docs.snowflake.com/en/release-notes/bcr-bundles/2025_07/bcr-2061
CREATE TABLE t (a bigint, b NUMBER(16, 2), c STRING COLLATE 'en-ci', d VARCHAR(3));
ALTER TABLE t ALTER COLUMN d SET DATA TYPE TEXT;
SELECT data_type, data_type_alias FROM information_schema.columns WHERE table_name = 'T' ORDER BY ordinal_position;
--> NUMBER | BIGINT
--> NUMBER | NUMBER(16, 2)
--> TEXT | STRING
--> TEXT | TEXT

-- case: SYSTEM$CANCEL_ALL_QUERIES spares the statement that calls it
SELECT SYSTEM$CANCEL_ALL_QUERIES(CURRENT_SESSION());
--> 0 cancelled.

-- case: the clients' parameters are checked, kept and shown
ALTER SESSION SET MULTI_STATEMENT_COUNT = 0, JDBC_QUERY_RESULT_FORMAT = 'json';
SHOW PARAMETERS LIKE 'JDBC_QUERY_RESULT_FORMAT' ->> SELECT "value" FROM $1;
--> JSON
ALTER SESSION SET JSON_INDENT = 17;
--! JSON_INDENT
SELECT CURRENT_CLIENT();
--> NULL

-- case: under SNOWPARK_SKIP_TXN_COMMIT_IN_DDL, DDL sees the open transaction and leaves it open
CREATE TABLE t AS SELECT 1 a;
ALTER SESSION SET SNOWPARK_SKIP_TXN_COMMIT_IN_DDL = TRUE;
BEGIN;
INSERT INTO t VALUES (2);
CREATE SCOPED TEMPORARY TABLE cached AS SELECT * FROM t;
SELECT COUNT(*) FROM cached;
--> 2
ROLLBACK;
SELECT (SELECT COUNT(*) FROM t), (SELECT COUNT(*) FROM cached);
--> 1 | 2
BEGIN;
INSERT INTO cached VALUES (3);
INSERT INTO t SELECT * FROM cached;
DROP TABLE cached;
COMMIT;
SELECT COUNT(*) FROM t;
--> 4
