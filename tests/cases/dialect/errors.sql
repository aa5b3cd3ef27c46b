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
ALTER TABLE looms ADD DATA METRIC FUNCTION f ON (id);
--! ^ALTER TABLE \.\.\. ADD DATA METRIC FUNCTION is not supported
CREATE STAGE s WITH CONTACT (STEWARD = c);
--! ^CREATE STAGE \.\.\. WITH CONTACT is not supported
GRANT USAGE ON COMPUTE POOL p TO ROLE public;
--! object COMPUTE POOL is not supported
GRANT READ ON ALL IMAGE REPOSITORIES IN SCHEMA public TO ROLE public;
--! IMAGE REPOSITORIES is not supported
ALTER SESSION SET GEOMETRY_OUTPUT_FORMAT = 'WKT';
--! GEOMETRY_OUTPUT_FORMAT .* is not supported

-- case: a procedure's error names the procedure and its callers, and a handler sees the plain message
CREATE PROCEDURE divide() RETURNS INT AS $$ BEGIN RETURN 1 / 0; END $$;
CREATE PROCEDURE nightly() RETURNS INT AS $$ BEGIN CALL divide(); END $$;
CALL nightly();
--! Division by zero \(in procedure DIVIDE, in procedure NIGHTLY\)
BEGIN CALL divide(); EXCEPTION WHEN OTHER THEN RETURN SQLERRM LIKE '%Division by zero'; END;
--> true
