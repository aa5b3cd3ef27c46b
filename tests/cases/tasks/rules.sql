-- What a graph may look like, and what its links go through.
-- server: --clock 2030-01-07T00:00:00Z

-- case: a graph may be built with two roots, but neither resumed nor executed
-- source: https://docs.snowflake.com/en/user-guide/tasks-graphs
CREATE TASK east SCHEDULE = '1 HOUR' AS SELECT 1;
CREATE TASK west AS SELECT 1;
CREATE TASK meet AFTER east, west AS SELECT 1;
ALTER TASK east RESUME;
--! more than one root task: EAST, WEST
EXECUTE TASK west;
--! more than one root
ALTER TASK west ADD AFTER east;
ALTER TASK east RESUME;
CREATE TASK north AS SELECT 1;
ALTER TASK meet ADD AFTER north;
--! more than one root
EXECUTE TASK east;
--> Task east executed, 3 task(s) in the graph.

-- case: no statement closes a cycle
-- source: CONTRACT.md
CREATE TASK head AS SELECT 1;
CREATE TASK tail AFTER head AS SELECT 1;
ALTER TASK head ADD AFTER tail;
--! cycle
ALTER TASK head ADD AFTER test_db.public.head;
--! cycle
CREATE OR ALTER TASK head AFTER tail AS SELECT 1;
--! cycle
CREATE OR REPLACE TASK head AFTER test_db.public.head AS SELECT 1;
--! cycle
ALTER TASK head SET FINALIZE = head;
--! cycle
ALTER TASK head REMOVE AFTER tail;
--! not a predecessor

-- case: a task that loses its last link upstream is suspended, and says why
-- source: https://docs.snowflake.com/en/sql-reference/sql/show-tasks
CREATE TASK opener SCHEDULE = '1 HOUR' AS SELECT 1;
CREATE TASK removed AFTER opener AS SELECT 1;
CREATE TASK left_behind AFTER opener AS SELECT 1;
CREATE TASK wrap_up FINALIZE = opener AS SELECT 1;
SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('opener');
ALTER TASK opener SUSPEND;
ALTER TASK removed REMOVE AFTER opener;
ALTER TASK wrap_up UNSET FINALIZE;
CREATE OR REPLACE TASK opener SCHEDULE = '1 HOUR' AS SELECT 2;
SHOW TASKS;
SELECT "name", "state", "task_relations", "last_suspended_reason" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())) ORDER BY 1;
--> LEFT_BEHIND | suspended | {"Predecessors": []} | CHILD_BECAME_ROOT
--> OPENER | suspended | {"Predecessors": []} | NULL
--> REMOVED | suspended | {"Predecessors": []} | CHILD_BECAME_ROOT
--> WRAP_UP | suspended | {"Predecessors": []} | FINALIZER_BECAME_ROOT

-- case: a finalizer can be replaced, and its root must stay a root
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-task
CREATE TASK opener AS SELECT 1;
CREATE TASK other AS SELECT 1;
CREATE TASK wrap_up FINALIZE = opener AS SELECT 1;
CREATE OR REPLACE TASK wrap_up FINALIZE = opener AS SELECT 2;
ALTER TASK opener ADD AFTER other;
--! finalizer WRAP_UP
ALTER TASK wrap_up ADD AFTER other;
--! finalizer
ALTER TASK wrap_up SET FINALIZE = other;
EXECUTE TASK other;
--> Task other executed, 2 task(s) in the graph.
EXECUTE TASK opener;
--> Task opener executed, 1 task(s) in the graph.

-- case: the tasks of a graph have one owner, whose role they run with
-- source: https://docs.snowflake.com/en/user-guide/tasks-intro
CREATE TABLE seen (who STRING, as_role STRING, wh STRING);
GRANT USAGE ON DATABASE test_db TO ROLE sysadmin;
GRANT ALL ON SCHEMA public TO ROLE sysadmin;
GRANT EXECUTE TASK, EXECUTE MANAGED TASK ON ACCOUNT TO ROLE sysadmin;
GRANT USAGE ON WAREHOUSE wh TO ROLE sysadmin;
GRANT INSERT ON TABLE seen TO ROLE sysadmin;
GRANT IMPERSONATE ON USER tester TO ROLE sysadmin;
USE ROLE sysadmin;
CREATE TASK opener WAREHOUSE = wh AS INSERT INTO seen SELECT CURRENT_USER(), CURRENT_ROLE(), CURRENT_WAREHOUSE();
USE ROLE accountadmin;
CREATE TASK kid AFTER opener AS SELECT 1;
--! same owner
EXECUTE TASK opener;
ALTER TASK opener SET EXECUTE AS USER tester;
EXECUTE TASK opener;
SELECT * FROM seen ORDER BY who;
--> SYSTEM | SYSADMIN | WH
--> TESTER | SYSADMIN | WH

-- case: a clone keeps its predecessor and takes overrides, and a schema's clone has a graph of its own
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-clone
CREATE TABLE trail (step STRING);
CREATE TASK opener SCHEDULE = '1 HOUR' AS INSERT INTO trail VALUES ('opener');
CREATE TASK kid COMMENT = 'first' AFTER opener AS INSERT INTO trail VALUES ('kid');
CREATE TASK wrap_up FINALIZE = opener AS INSERT INTO trail VALUES ('wrap_up');
CREATE TASK twin CLONE kid COMMENT = 'second';
SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('opener');
CREATE SCHEMA spare CLONE public;
SELECT name, state, comment, predecessors
  FROM TABLE(INFORMATION_SCHEMA.TASK_DEPENDENTS('test_db.spare.opener')) WHERE name IN ('OPENER', 'TWIN');
--> OPENER | suspended | * | []
--> TWIN | suspended | second | ["TEST_DB.SPARE.OPENER"]
EXECUTE TASK test_db.spare.opener;
SELECT (SELECT COUNT(*) FROM test_db.spare.trail), (SELECT COUNT(*) FROM test_db.public.trail);
--> 4 | 0

-- case: the tasks of a dropped schema stop, and come back suspended
-- source: https://docs.snowflake.com/en/sql-reference/sql/show-tasks
CREATE SCHEMA brief;
CREATE TASK tick SCHEDULE = '1 MINUTE' AS SELECT 1;
ALTER TASK tick RESUME;
DROP SCHEMA brief;
SELECT SYSTEM$ADVANCE_CLOCK('5 minutes');
UNDROP SCHEMA brief;
SELECT SYSTEM$ADVANCE_CLOCK('5 minutes');
SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY());
--> 0
DESC TASK brief.tick;
SELECT "state", "last_suspended_reason" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
--> suspended | SCHEMA_OR_DATABASE_DELETED

-- case: what a task cannot have is refused when it is defined
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-task
CREATE TASK opener AS SELECT 1;
CREATE TASK t AS SELEC 1;
--! body.*SELEC
CREATE TASK t AUTOCOMMIT = FALSE AS SELECT 1;
--! AUTOCOMMIT
CREATE TASK t SEARCH_PATH = 'public' AS SELECT 1;
--! SEARCH_PATH
CREATE TASK t CONFIG = '[1]' AS SELECT 1;
--! JSON object
CREATE TASK t CONFIG = '{}' AFTER opener AS SELECT 1;
--! CONFIG.*root
CREATE TASK t TARGET_COMPLETION_INTERVAL = '25 HOURS' AS SELECT 1;
--! TARGET_COMPLETION_INTERVAL
CREATE TASK t SERVERLESS_TASK_MIN_STATEMENT_SIZE = LARGE USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE = 'X-Small' AS SELECT 1;
--! MIN_STATEMENT_SIZE.*larger
CREATE TASK t USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE = XXXLARGE AS SELECT 1;
--! XXXLARGE
CREATE TASK t ERROR_INTEGRATION = nowhere AS SELECT 1;
--! NOWHERE
CREATE TASK t AFTER opener WHEN CURRENT_DATE() > '2030-01-01' AS SELECT 1;
--! WHEN
CREATE TASK t AFTER opener WHEN '2030-01-01'::DATE IS NULL AS SELECT 1;
--! WHEN
CREATE TASK t AFTER opener WHEN SYSTEM$PREDECESSORS_STATE('ALL_DONE') AS SELECT 1;
--! PREDECESSORS_STATE is not supported
CREATE TASK t WITH CONTACT (steward = someone) AS SELECT 1;
--! CONTACT.*not supported
CREATE TASK GRAPH pipeline SCHEDULE = '1 HOUR';
--! TASK GRAPH is not supported
CREATE TASK t SCHEDULE = 'USING CRON 0 0 * * MON#2 UTC' AS SELECT 1;
--! SCHEDULE
ALTER TASK opener RENAME TO closer;
--! renamed
ALTER TASK opener UNSET FAVOURITE_COLOUR;
--! FAVOURITE_COLOUR
SHOW TERSE TASKS;
--> * | OPENER | NULL | TEST_DB | PUBLIC | NULL

-- case: options come in any order, apart by blanks or commas
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-task
CREATE TASK opener COMMENT = 'first', ALLOW_OVERLAPPING_EXECUTION = TRUE, LOG_LEVEL = 'warn' SCHEDULE = '5 m',
  WAREHOUSE = 'WH' AS SELECT 1;
CREATE TASK kid AFTER opener WAREHOUSE = wh, QUERY_TAG = 'kid' WHEN CAST('1' AS INT) = 1 AS SELECT 1;
SHOW TASKS;
SELECT "name", "warehouse", "allow_overlapping_execution", "overlap_policy", "condition"
  FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())) ORDER BY 1;
--> KID | WH | NULL | NULL | CAST('1' AS INT) = 1
--> OPENER | WH | true | ALLOW_CHILD_OVERLAP | NULL

-- case: strict lets a resumed standalone task be dropped or replaced, but not altered
-- source: https://docs.snowflake.com/en/sql-reference/sql/alter-task
-- server: --strict --clock 2030-01-07T00:00:00Z
CREATE TASK by_hand AS SELECT 1;
ALTER TASK by_hand RESUME;
--! SCHEDULE, AFTER, FINALIZE or WHEN
CREATE TASK job SCHEDULE = '1 HOUR' AS SELECT 1;
ALTER TASK job RESUME;
ALTER TASK job RESUME;
CREATE OR ALTER TASK job SCHEDULE = '2 HOURS' AS SELECT 1;
--! not suspended
ALTER TASK by_hand ADD AFTER job;
--! not suspended
CREATE OR REPLACE TASK job SCHEDULE = '2 HOURS' AS SELECT 1;
ALTER TASK job RESUME;
DROP TASK job;

-- case: a new owner suspends a task, and cuts its links unless the whole schema's tasks go along
-- source: https://docs.snowflake.com/en/user-guide/tasks-graphs
CREATE TASK head SCHEDULE = '1 HOUR' AS SELECT 1;
CREATE TASK neck AFTER head AS SELECT 1;
CREATE TASK tail AFTER neck AS SELECT 1;
SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('head');
GRANT EXECUTE TASK, EXECUTE MANAGED TASK ON ACCOUNT TO ROLE sysadmin;
GRANT OWNERSHIP ON ALL TASKS IN SCHEMA public TO ROLE sysadmin;
SELECT name, owner, state FROM TABLE(INFORMATION_SCHEMA.TASK_DEPENDENTS('head'));
--> HEAD | SYSADMIN | suspended
--> NECK | SYSADMIN | suspended
--> TAIL | SYSADMIN | suspended
SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('head');
GRANT OWNERSHIP ON TASK neck TO ROLE useradmin;
SHOW TASKS;
SELECT "name", "state", "predecessors", IFF("state" = 'started', NULL, "last_suspended_reason")
  FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())) ORDER BY 1;
--> HEAD | started | [] | NULL
--> NECK | suspended | [] | GRANT_OWNERSHIP
--> TAIL | suspended | [] | CHILD_BECAME_ROOT
