-- case: a slip in a script is a syntax error, not a missing feature
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-dynamic-table
CREATE TABLE looms (id INT);
CREATE DYNAMIC TABLE busy WAREHOUSE = wh TARGET_LAG = AS SELECT id FROM looms;
--! syntax error: unexpected 'AS', expected a value for TARGET_LAG
CREATE TASK t SCHEDULE = WAREHOUSE = wh AS SELECT 1;
--! syntax error: unexpected 'WAREHOUSE', expected a value for SCHEDULE
CREATE TABLE a (id INT)
  CREATE TABLE b (id INT);
--! syntax error: unexpected 'CREATE'
CREATE TABLE a (id INT contact STRING);
--! syntax error: unexpected 'contact'
CREATE TABEL a (id INT);
--! syntax error: unexpected 'TABEL'
CREATE OR REPLACE MASKING POLCY p;
--! syntax error: unexpected 'POLCY'
ALTER TABLE looms RENAM TO a;
--! syntax error: unexpected 'RENAM'
SHOW TABELS;
--! syntax error: unexpected 'TABELS'
GRANT SELECT ON ALL TABLE IN SCHEMA public TO ROLE public;
--! syntax error: unexpected 'TABLE', expected a kind of object in the plural
CREATE FUNCTION f() RETURNS INT LANGUAGE JAVASCRIP AS '1';
--! syntax error: unexpected 'JAVASCRIP'

-- case: a misspelt or misplaced option is an invalid property
CREATE TABLE looms (id INT) TARGET_LAG = '1 hour';
--! invalid property 'TARGET_LAG'
CREATE TASK t SCHEDUL = '1 minute' AS SELECT 1;
--! invalid property 'SCHEDUL'
ALTER SESSION SET TIMEZOEN = 'UTC';
--! invalid property 'TIMEZOEN'
CREATE TABLE looms (id INTT);
--! unknown data type 'INTT'

-- case: what Snowflake has and snowpond lacks is refused under its whole name
-- source: https://docs.snowflake.com/en/sql-reference/sql-all
CREATE TABLE looms (id INT);
CREATE OR REPLACE STORAGE LIFECYCLE POLICY p AS (id INT) RETURNS BOOLEAN -> TRUE;
--! ^CREATE STORAGE LIFECYCLE POLICY is not supported
DESC COMPUTE POOL p;
--! ^DESCRIBE COMPUTE POOL is not supported
DESC STREAMLIT s;
--! ^DESCRIBE STREAMLIT is not supported
SHOW IMAGE REPOSITORIES IN ACCOUNT;
--! ^SHOW IMAGE REPOSITORIES is not supported
EXECUTE NOTEBOOK n();
--! ^EXECUTE NOTEBOOK is not supported
ALTER SCHEMA public ADD DATA METRIC FUNCTION f ON ();
--! ^ALTER SCHEMA \.\.\. ADD DATA METRIC FUNCTION is not supported
CREATE STAGE s WITH CONTACT (STEWARD = c);
--! ^CREATE STAGE \.\.\. WITH CONTACT is not supported
GRANT USAGE ON COMPUTE POOL p TO ROLE public;
--! object COMPUTE POOL is not supported
GRANT USAGE ON ALL MCP SERVERS IN SCHEMA public TO ROLE public;
--! MCP SERVERS is not supported
ALTER SESSION SET GEOMETRY_OUTPUT_FORMAT = 'WKT';
--! GEOMETRY_OUTPUT_FORMAT .* is not supported

-- case: a procedure's error names the procedure and its callers, and a handler sees the plain message
CREATE PROCEDURE divide() RETURNS INT AS $$ BEGIN RETURN 1 / 0; END $$;
CREATE PROCEDURE nightly() RETURNS INT AS $$ BEGIN CALL divide(); END $$;
CALL nightly();
--! Division by zero \(in procedure DIVIDE, in procedure NIGHTLY\)
BEGIN CALL divide(); EXCEPTION WHEN OTHER THEN RETURN SQLERRM LIKE '%Division by zero'; END;
--> true

-- case: a bad value in DML names its table and column
-- source: https://docs.snowflake.com/en/user-guide/data-load-overview (DML error logging)
CREATE TABLE t (n NUMBER(4, 0) NOT NULL, word VARCHAR(5), day DATE);
INSERT INTO t (n, word) VALUES ('invalid_cast', '1'), (10, 'valid'), (NULL, 'toolong');
--! ^DML operation to table TEST_DB.PUBLIC.T failed on column N with error: Numeric value 'invalid_cast' is not recognized
INSERT INTO t (n, word) VALUES (1, 'toolong');
--! failed on column WORD with error: String 'toolong' is too long
INSERT INTO t (n, day) VALUES (1, 'someday');
--! failed on column DAY with error: Date 'someday' is not recognized
INSERT INTO t (n) VALUES (12345);
--! failed on column N with error: .*out of
INSERT INTO t (n) VALUES ('x');
--! failed on column N with error: Numeric value 'x' is not recognized
INSERT INTO t (word) VALUES ('a');
--! failed on column N with error: NULL result in a non-nullable column
INSERT INTO t VALUES (1, 'a', NULL), (2, 'bb', NULL);
BEGIN;
UPDATE t SET word = word || word || word;
--! failed on column WORD with error: String 'bbbbbb' is too long
MERGE INTO t USING (SELECT 3 AS n, 'never' AS day) s ON t.n = s.n WHEN NOT MATCHED THEN INSERT (n, day) VALUES (s.n, s.day);
--! failed on column DAY with error: Date 'never' is not recognized
INSERT ALL INTO t (n) VALUES (word) SELECT word FROM t;
--! failed on column N with error: Numeric value '.*' is not recognized
COMMIT;
CREATE TABLE u AS SELECT n, word::INT AS number FROM t;
--! table TEST_DB.PUBLIC.U failed on column NUMBER with error: Numeric value '.*' is not recognized
UPDATE t SET n = 5 WHERE word::INT = 1;
--! ^Numeric value '.*' is not recognized
SELECT COUNT(*) FROM t;
--> 2

-- case: errors have the numbers and states on which Snowflake's clients branch
-- source: https://docs.snowflake.com/en/developer-guide/snowflake-scripting/exceptions
CREATE TABLE t (n INT NOT NULL, word VARCHAR(2));
CREATE PROCEDURE codes(statement STRING) RETURNS STRING EXECUTE AS CALLER AS $$
  BEGIN EXECUTE IMMEDIATE :statement; EXCEPTION WHEN OTHER THEN RETURN SQLCODE || ' ' || SQLSTATE; END $$;
CALL codes($$SELEC 1$$);
--> 1003 42000
CALL codes($$SELECT * FROM nowhere$$);
--> 2003 42S02
CALL codes($$DROP TASK nowhere$$);
--> 2003 02000
CALL codes($$SHOW OBJECTS IN SCHEMA nowhere$$);
--> 2043 02000
CALL codes($$USE DATABASE nowhere$$);
--> 2043 02000
CALL codes($$SELECT nothing FROM t$$);
--> 904 42000
CALL codes($$CREATE TABLE t (n INT)$$);
--> 2002 42710
CALL codes($$INSERT INTO t VALUES (1)$$);
--> 2020 21S01
CALL codes($$INSERT INTO t VALUES (NULL, 'a')$$);
--> 100072 22000
CALL codes($$INSERT INTO t VALUES (1, 'abc')$$);
--> 100078 22000
CALL codes($$SELECT column1::INT FROM VALUES ('a'), ('b')$$);
--> 100038 22018
CALL codes($$SELECT column1::BOOLEAN FROM VALUES ('a'), ('b')$$);
--> 100037 22018
CALL codes($$SELECT column1::DATE FROM VALUES ('a'), ('b')$$);
--> 100040 22007
CALL codes($$SELECT PARSE_JSON(column1) FROM VALUES ('{'), ('[')$$);
--> 100069 22P02
CALL codes($$SELECT column1::INT FROM VALUES ('<snowpond>NOT_NULL:'), ('<snowpond>NOT_NULL:')$$);
--> 100038 22018
USE DATABASE snowflake;
CALL test_db.public.codes('CREATE TABLE u (n INT)');
--> 90106 22000

-- case: one NOT NULL violation has one number, wherever it is reported
-- server: --clock 2030-01-07T00:00:00Z --allow-path {dir}
-- file: in/a.csv
--| \N
CREATE TABLE t (n INT NOT NULL);
INSERT INTO t VALUES (NULL);
--! non-nullable
SELECT error_code FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY()) WHERE error_code IS NOT NULL;
--> 100072
BEGIN INSERT INTO t VALUES (NULL); EXCEPTION WHEN OTHER THEN RETURN SQLCODE; END;
--> 100072
CREATE PROCEDURE script() RETURNS FLOAT LANGUAGE JAVASCRIPT AS $$
  try { snowflake.execute({sqlText: 'INSERT INTO t VALUES (NULL)'}); } catch (error) { return error.code; } $$;
CALL script();
--> 100072
CREATE TASK load WAREHOUSE = wh AS INSERT INTO t VALUES (NULL);
EXECUTE TASK load;
--! non-nullable
SELECT error_code FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY());
--> 100072
COPY INTO t FROM 'file://{dir}/in/' VALIDATION_MODE = RETURN_ERRORS;
--> * | * | * | * | * | * | 100072 | 22000 | * | * | * | *

-- case: a failed refresh has the number of its error
CREATE TABLE t (word STRING);
CREATE DYNAMIC TABLE d TARGET_LAG = DOWNSTREAM WAREHOUSE = wh AS SELECT word::BOOLEAN AS flag FROM t;
INSERT INTO t VALUES ('perhaps');
ALTER DYNAMIC TABLE d REFRESH;
--! not recognized
SELECT state_code FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY()) WHERE state = 'FAILED';
--> 100037
