-- Creating, changing, showing and cloning alerts, and who may.
-- server: --clock 2030-01-07T00:00:00Z

-- case: SHOW, DESCRIBE and GET_DDL give the definition, and the DDL makes the same alert again
CREATE ALERT frost WAREHOUSE = wh SCHEDULE = '5 MINUTE' COMMENT = 'it''s cold' CONFIG = $${"limit": {"low": 3}}$$
  RUNBOOK = 'page 7' SUSPEND_ALERT_AFTER_NUM_FAILURES = 4 IF (EXISTS (SELECT 1 FROM missing)) THEN SELECT 2;
DESCRIBE ALERT frost;
--> * | FROST | TEST_DB | PUBLIC | * | it's cold | WH | 5 MINUTE | suspended | SELECT 1 FROM missing | SELECT 2 | ROLE | page 7 | {"limit": {"low": 3}} | NULL
SET ddl = GET_DDL('ALERT', 'frost');
DROP ALERT frost;
EXECUTE IMMEDIATE $ddl;
SELECT GET_DDL('ALERT', 'frost') = $ddl, $ddl LIKE '%FAILURES=4%';
--> true | true
ALTER ALERT frost UNSET WAREHOUSE, RUNBOOK;
ALTER ALERT frost RESUME;
SHOW TERSE ALERTS;
--> * | FROST | NULL | TEST_DB | PUBLIC | 5 MINUTE | started

-- case: a clone is suspended, alone or with its schema, and CREATE OR ALTER keeps the state
CREATE ALERT frost SCHEDULE = '5 MINUTE' IF (EXISTS (SELECT 1)) THEN SELECT 2;
ALTER ALERT frost RESUME;
CREATE SCHEMA copied CLONE public;
CREATE ALERT public.rime CLONE public.frost SCHEDULE = '9 MINUTE';
CREATE OR ALTER ALERT public.frost SCHEDULE = '7 MINUTE' IF (EXISTS (SELECT 1)) THEN SELECT 3;
SHOW ALERTS ->> SELECT "schema_name", "name", "schedule", "state", "action" FROM $1;
--> COPIED | FROST | 5 MINUTE | suspended | SELECT 2
--> PUBLIC | FROST | 7 MINUTE | started | SELECT 3
--> PUBLIC | RIME | 9 MINUTE | suspended | SELECT 2

-- case: what is not a valid alert is refused when it is created
CREATE TABLE plain (n INT);
CREATE TABLE tracked (n INT) CHANGE_TRACKING = TRUE;
CREATE ALERT a SCHEDULE = '5 MINUTE' IF (EXISTS (DELETE FROM plain)) THEN SELECT 1;
--! SELECT, SHOW or CALL
CREATE ALERT a SCHEDULE = '5 MINUTE' IF (EXISTS (SELECT 1)) THEN SELEC 1;
--! alert's action
CREATE ALERT a SCHEDULE = '5 MINUTE' CONFIG = 'low' IF (EXISTS (SELECT 1)) THEN SELECT 1;
--! CONFIG
CREATE ALERT a FROM TEMPLATE tasks_error_rate;
--! FROM TEMPLATE
CREATE ALERT a IF (EXISTS (SELECT n FROM plain)) THEN SELECT 1;
--! change tracking
CREATE ALERT a IF (EXISTS (WITH c AS (SELECT n FROM tracked) SELECT n FROM c)) THEN SELECT 1;
--! common table expression
CREATE ALERT a IF (EXISTS (SELECT n FROM tracked WHERE n IN (SELECT n FROM plain))) THEN SELECT 1;
--! exactly one table
CREATE ALERT a SCHEDULE = '5 MINUTE' IF (EXISTS (SELECT n FROM tracked)) THEN SELECT 1;
ALTER ALERT a UNSET SCHEDULE;
--! new data

-- case: an action may be a block, a condition may be a call, and both can read CONFIG
CREATE TABLE notes (line STRING);
CREATE PROCEDURE probe(n INT) RETURNS INT LANGUAGE SQL AS $$ BEGIN RETURN n + 1; END $$;
CREATE ALERT a SCHEDULE = '5 MINUTE' CONFIG = '{"limit": {"low": 3}}'
  IF (EXISTS (CALL probe(SYSTEM$GET_ALERT_CONFIG('limit.low')::INT))) THEN SELECT 1;
ALTER ALERT a MODIFY ACTION BEGIN
    LET found INT := (SELECT $1 FROM TABLE(RESULT_SCAN(SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID())));
    INSERT INTO notes VALUES ('found ' || :found);
  END;
EXECUTE ALERT a;
SELECT line FROM notes;
--> found 4
SELECT source_name, link, target_name FROM SNOWPOND.LOCAL.LINEAGE;
--> TEST_DB.PUBLIC.A | WRITE | TEST_DB.PUBLIC.NOTES

-- case: an alert runs with its owner's privileges, and a new owner suspends it
CREATE ROLE watcher;
CREATE ROLE bystander;
GRANT USAGE ON DATABASE test_db TO ROLE public;
GRANT USAGE, CREATE ALERT ON SCHEMA public TO ROLE public;
GRANT USAGE ON WAREHOUSE wh TO ROLE public;
CREATE TABLE secrets AS SELECT 1 AS n;
USE SECONDARY ROLES NONE;
USE ROLE watcher;
CREATE ALERT a WAREHOUSE = wh SCHEDULE = '5 MINUTE' IF (EXISTS (SELECT n FROM secrets)) THEN SELECT 1;
--! insufficient privileges
USE ROLE accountadmin;
GRANT EXECUTE ALERT ON ACCOUNT TO ROLE watcher;
USE ROLE watcher;
CREATE ALERT a SCHEDULE = '5 MINUTE' IF (EXISTS (SELECT n FROM secrets)) THEN SELECT 1;
--! insufficient privileges
CREATE ALERT a WAREHOUSE = wh SCHEDULE = '5 MINUTE' IF (EXISTS (SELECT n FROM secrets)) THEN SELECT 1;
ALTER ALERT a RESUME;
USE ROLE accountadmin;
EXECUTE ALERT a;
--~ CONDITION_FAILED.*GRANT SELECT
USE ROLE bystander;
SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.ALERT_HISTORY());
--> 0
ALTER ALERT a SUSPEND;
--! does not exist or not authorized
USE ROLE accountadmin;
GRANT OWNERSHIP ON ALERT a TO ROLE bystander;
SHOW ALERTS ->> SELECT "owner", "state" FROM $1;
--> BYSTANDER | suspended
