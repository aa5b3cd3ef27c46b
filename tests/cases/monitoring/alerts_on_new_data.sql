-- Which rows an alert with no schedule sees.
-- server: --clock 2030-01-07T00:00:00Z

-- case: updates, deletions and rolled back inserts are not new rows, even to an aggregate
CREATE TABLE faults (id INT) CHANGE_TRACKING = TRUE;
CREATE TABLE counts (n INT);
CREATE ALERT pager IF (EXISTS (SELECT COUNT(*) AS n FROM test_db.public.faults f))
  THEN INSERT INTO counts SELECT * FROM TABLE(RESULT_SCAN(SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID()));
ALTER ALERT pager RESUME;
INSERT INTO faults VALUES (1), (2);
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
UPDATE faults SET id = 5 WHERE id = 1;
DELETE FROM faults WHERE id = 2;
BEGIN;
INSERT INTO faults VALUES (3);
ROLLBACK;
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT n FROM counts;
--> 2

-- case: through a view, and with rows that arrived before a restart
-- server: --clock 2030-01-07T00:00:00Z --data {dir}/store
CREATE TABLE faults (id INT, grave BOOLEAN) CHANGE_TRACKING = TRUE;
CREATE VIEW grave_faults CHANGE_TRACKING = TRUE AS SELECT id FROM faults WHERE grave;
CREATE TABLE paged (id INT);
CREATE ALERT pager IF (EXISTS (SELECT * FROM grave_faults))
  THEN INSERT INTO paged SELECT * FROM TABLE(RESULT_SCAN(SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID()));
ALTER ALERT pager RESUME;
INSERT INTO faults VALUES (1, TRUE), (2, FALSE);
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
INSERT INTO faults VALUES (3, TRUE);
-- restart: kill
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT id FROM paged ORDER BY id;
--> 1
--> 3
SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.ALERT_HISTORY WHERE state = 'TRIGGERED';
--> 2

-- case: a missing table is reported once, and its replacement is watched
CREATE TABLE faults (id INT) CHANGE_TRACKING = TRUE;
CREATE ALERT pager IF (EXISTS (SELECT id FROM faults)) THEN SELECT 1;
ALTER ALERT pager RESUME;
DROP TABLE faults;
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
CREATE TABLE other (id INT);
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
CREATE TABLE faults (id INT) CHANGE_TRACKING = TRUE;
INSERT INTO faults VALUES (1);
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT state FROM TABLE(INFORMATION_SCHEMA.ALERT_HISTORY()) ORDER BY scheduled_time;
--> CONDITION_FAILED
--> TRIGGERED

-- case: an action that feeds its own alert runs every ten seconds
CREATE TABLE echoes (n INT) CHANGE_TRACKING = TRUE;
CREATE ALERT echo IF (EXISTS (SELECT n FROM echoes)) THEN INSERT INTO echoes VALUES (1);
ALTER ALERT echo RESUME;
INSERT INTO echoes VALUES (0);
SELECT SYSTEM$ADVANCE_CLOCK('30 seconds');
SELECT SUM(n) FROM echoes;
--> 4

-- case: on the real clock, a stop during the action leaves its rows new
-- server: --data {dir}/store
CREATE TABLE faults (id INT) CHANGE_TRACKING = TRUE;
CREATE TABLE attempts (id INT);
CREATE ALERT pager IF (EXISTS (SELECT id FROM faults)) THEN BEGIN
    INSERT INTO attempts SELECT id FROM TABLE(RESULT_SCAN(SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID()));
    IF ((SELECT COUNT(*) FROM attempts) = 1) THEN CALL SYSTEM$WAIT(600); END IF;
  END;
ALTER ALERT pager RESUME;
INSERT INTO faults VALUES (7);
-- within: 20
SELECT id FROM attempts;
--> 7
-- restart: term
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT id FROM attempts;
--> 7
--> 7
