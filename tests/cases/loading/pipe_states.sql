-- Pipes on a frozen clock, where each advance takes in the files that have come.
-- server: --clock 2030-01-07T00:00:00Z --allow-path {dir}

-- case: a pipe goes by name alone, and TRUNCATE does not reset it
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (n INT);
CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox/day/ PATTERN = '[a-z][.]csv';
-- file: in/day/a.csv
--| 1
-- file: in/day/notes.txt
--| none
SELECT PARSE_JSON(SYSTEM$PIPE_STATUS('feed')):pendingFileCount::INT, (SELECT COUNT(*) FROM t);
--> 1 | 0
SELECT SYSTEM$ADVANCE_CLOCK('0 seconds');
SELECT SYSTEM$PIPE_STATUS('feed');
--> {"executionState":"RUNNING","pendingFileCount":0,"lastIngestedTimestamp":"2030-01-07T00:00:00.000Z","lastIngestedFilePath":"day/a.csv"}
TRUNCATE t;
-- file: in/day/a.csv
--| 2
ALTER PIPE feed REFRESH;
--> (no rows)
SELECT SYSTEM$ADVANCE_CLOCK('1 hour');
SELECT COUNT(*) FROM t;
--> 0
CREATE OR REPLACE PIPE feed AS COPY INTO t FROM @inbox/day/;
ALTER PIPE feed REFRESH PREFIX = 'a' MODIFIED_AFTER = '2030-01-06T00:00:00Z';
--> a.csv | SENT
SELECT SYSTEM$ADVANCE_CLOCK('0 seconds');
SELECT n FROM t;
--> 2

-- case: a pipe on an internal stage loads what PUT brings, and reports bad files
-- file: good.csv
--| 1
-- file: bad.csv
--| one
CREATE STAGE inbox;
CREATE TABLE t (n INT);
CREATE NOTIFICATION INTEGRATION alarms TYPE = QUEUE ENABLED = TRUE NOTIFICATION_PROVIDER = AWS_SNS DIRECTION = OUTBOUND
  AWS_SNS_TOPIC_ARN = 'topic' AWS_SNS_ROLE_ARN = 'role';
CREATE PIPE feed AUTO_INGEST = TRUE ERROR_INTEGRATION = alarms AS COPY INTO t FROM @inbox;
PUT file://{dir}/*.csv @inbox;
SELECT SYSTEM$ADVANCE_CLOCK('0 seconds');
SELECT n FROM t;
--> 1
SELECT PARSE_JSON(body):messages FROM SNOWPOND.LOCAL.OUTBOX;
--> [{"fileName": "bad.csv.gz", "firstError": "Numeric value 'one' is not recognized"}]
SELECT GET_DDL('PIPE', 'feed');
--> create or replace pipe FEED auto_ingest=true error_integration=ALARMS as COPY INTO t FROM @inbox;

-- case: a pipe stalls or stops with what it stands on, and loses no file
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (n INT);
CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO t (n) FROM (SELECT $1 FROM @inbox);
CREATE VIEW state AS SELECT PARSE_JSON(SYSTEM$PIPE_STATUS('feed')):executionState::STRING AS state;
ALTER TABLE t RENAME COLUMN n TO m;
-- file: in/a.csv
--| 1
SELECT SYSTEM$ADVANCE_CLOCK('1 hour');
SELECT * FROM state;
--> STALLED_COMPILATION_ERROR
DROP TABLE t;
SELECT * FROM state;
--> STOPPED_MISSING_TABLE
CREATE TABLE t (n INT);
SELECT SYSTEM$ADVANCE_CLOCK('0 seconds');
SELECT state, n FROM state, t;
--> RUNNING | 1
ALTER SCHEMA public SET PIPE_EXECUTION_PAUSED = TRUE;
SELECT * FROM state;
--> PAUSED
CREATE OR REPLACE STAGE inbox URL = 'file://{dir}/in/';
SELECT * FROM state;
--> STOPPED_STAGE_DROPPED

-- case: a cloned pipe waits to be resumed
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (n INT);
CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox;
CREATE SCHEMA twin CLONE public;
-- file: in/a.csv
--| 1
SELECT PARSE_JSON(SYSTEM$PIPE_STATUS('twin.feed')):executionState::STRING;
--> STOPPED_CLONED
ALTER PIPE twin.feed SET PIPE_EXECUTION_PAUSED = FALSE;
-- file: in/b.csv
--| 2
SELECT SYSTEM$ADVANCE_CLOCK('0 seconds');
SELECT (SELECT SUM(n) FROM public.t), (SELECT SUM(n) FROM twin.t);
--> 3 | 2

-- case: a dropped file reaches a dynamic table
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (n INT);
CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox;
CREATE DYNAMIC TABLE total TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT SUM(n) AS n FROM t;
-- file: in/a.csv
--| 1
--| 2
SELECT SYSTEM$ADVANCE_CLOCK('2 minutes');
SELECT n FROM total;
--> 3

-- case: a pipe that was paused for over 14 days is stale, and must be forced to resume
-- source: https://docs.snowflake.com/en/sql-reference/functions/system_pipe_force_resume
-- server: --clock 2030-01-07T00:00:00Z --allow-path {dir}
CREATE TABLE t (n INT);
CREATE STAGE s URL = 'file://{dir}/';
CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @s/in/;
ALTER PIPE p SET PIPE_EXECUTION_PAUSED = TRUE;
SELECT SYSTEM$ADVANCE_CLOCK('15 days');
ALTER PIPE p SET PIPE_EXECUTION_PAUSED = FALSE;
--! stale
SELECT SYSTEM$PIPE_FORCE_RESUME('p');
--! stale
SELECT SYSTEM$PIPE_FORCE_RESUME('p', 'staleness_check_override, ownership_transfer_check_override');
SELECT PARSE_JSON(SYSTEM$PIPE_STATUS('p')):executionState::TEXT;
--> RUNNING
