-- What monitoring queries read.
-- server: --clock 2030-01-07T00:00:00Z

-- case: the functions for credits agree with the views, within their ranges
-- source: https://docs.snowflake.com/en/sql-reference/functions/warehouse_metering_history
CREATE TASK on_warehouse WAREHOUSE = wh SCHEDULE = '30 MINUTES' AS SELECT 1;
CREATE TASK serverless SCHEDULE = '30 MINUTES' AS SELECT 1;
CREATE ALERT watch SCHEDULE = '30 MINUTES' IF (EXISTS (SELECT 1)) THEN SELECT 1;
ALTER TASK on_warehouse RESUME;
ALTER TASK serverless RESUME;
ALTER ALERT watch RESUME;
SELECT SYSTEM$ADVANCE_CLOCK('100 minutes');
SELECT COUNT(*), SUM(credits_used) = (SELECT SUM(credits_used) FROM SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY)
  FROM TABLE(INFORMATION_SCHEMA.WAREHOUSE_METERING_HISTORY('2030-01-07', '2030-01-07', 'wh'));
--> 2 | true
SELECT start_time, task_name, credits_used > 0 FROM TABLE(INFORMATION_SCHEMA.SERVERLESS_TASK_HISTORY(
  DATE_RANGE_START => DATEADD(MINUTE, -10, CURRENT_TIMESTAMP()), TASK_NAME => 'test_db.public.serverless'));
--> 2030-01-07 01:00:00+00 | SERVERLESS | true
SELECT alert_name, COUNT(*) FROM TABLE(INFORMATION_SCHEMA.SERVERLESS_ALERT_HISTORY()) GROUP BY 1;
--> WATCH | 2

-- case: SHOW TRANSACTIONS and SHOW LOCKS list another session's open transaction until it ends
-- source: https://docs.snowflake.com/en/sql-reference/sql/show-locks
CREATE TABLE stock AS SELECT 1 AS n;
BEGIN NAME counting;
UPDATE stock SET n = 2;
-- on: b
SHOW TRANSACTIONS IN ACCOUNT;
--> * | TESTER | * | COUNTING | 2030-01-07 00:00:00+00 | running | 0
SHOW LOCKS;
--> TEST_DB.PUBLIC.STOCK | PARTITIONS | * | * | HOLDING | 2030-01-07 00:00:00+00 | * | *
-- on: a
COMMIT;
SHOW LOCKS;
--> (no rows)
SHOW TRANSACTIONS;
--> (no rows)

-- case: VALIDATE_PIPE_LOAD lists every bad row of the files that a pipe skipped
-- source: https://docs.snowflake.com/en/sql-reference/functions/validate_pipe_load
CREATE STAGE inbox;
CREATE TABLE counts (n INT);
COPY INTO @inbox/bad.csv FROM (SELECT * FROM VALUES ('1'), ('two'), ('three')) SINGLE = TRUE;
CREATE PIPE feed AS COPY INTO counts FROM (SELECT $1 FROM @inbox);
ALTER PIPE feed REFRESH;
SELECT SYSTEM$ADVANCE_CLOCK('5 minutes');
SELECT line, category FROM TABLE(VALIDATE_PIPE_LOAD(PIPE_NAME => 'feed', START_TIME => '2030-01-06'));
--> 2 | conversion
--> 3 | conversion
SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.VALIDATE_PIPE_LOAD('feed', CURRENT_TIMESTAMP()));
--> 0

-- case: a column that a history lacks is refused by name
SELECT DISTINCT warehouse_size FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY()) WHERE warehouse_name = 'WH';
--> X-Small
WITH recent AS (SELECT * FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY())) SELECT bytes_scanned FROM recent;
--! column BYTES_SCANNED of INFORMATION_SCHEMA.QUERY_HISTORY is not supported
SELECT bytes_scanned FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY;
--! column BYTES_SCANNED of SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY is not supported
SELECT * FROM SNOWFLAKE.ORGANIZATION_USAGE.USAGE_IN_CURRENCY_DAILY;
--! USAGE_IN_CURRENCY_DAILY.* is not supported
USE SCHEMA SNOWFLAKE.ORGANIZATION_USAGE;
--! ORGANIZATION_USAGE.* is not supported

-- case: a query that fails after its first rows is in the history as a failure
SELECT 1 / (900000 - SEQ4()) FROM TABLE(GENERATOR(ROWCOUNT => 1000000));
--! Division by zero
SELECT execution_status, error_code FROM TABLE(information_schema.query_history()) WHERE query_id = LAST_QUERY_ID();
--> FAILED_WITH_ERROR | 100051
