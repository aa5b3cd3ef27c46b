-- Defining and calling data metric functions.
-- server: --clock 2030-01-07T00:00:00Z

-- case: Snowflake's metrics, on some rows and on none
-- source: https://docs.snowflake.com/en/user-guide/data-quality-system-dmfs
CREATE TABLE t (word STRING, n NUMBER(4, 1), flag BOOLEAN, seen TIMESTAMP_LTZ);
SELECT SNOWFLAKE.CORE.NULL_COUNT(SELECT n FROM t), SNOWFLAKE.CORE.NULL_PERCENT(SELECT n FROM t), SNOWFLAKE.CORE.DUPLICATE_COUNT(SELECT n FROM t);
--> 0 | NULL | 0
INSERT INTO t VALUES ('', -1.5, TRUE, '2030-01-06 23:55'), ('  ', 0, FALSE, NULL), ('abcd', 4.5, FALSE, NULL), (NULL, NULL, NULL, NULL);
SELECT SNOWFLAKE.CORE.BLANK_PERCENT(SELECT word FROM t), SNOWFLAKE.CORE.EMPTY_STRING_COUNT(SELECT word FROM t),
  SNOWFLAKE.CORE.STRING_LENGTH_AVG(SELECT word FROM t), SNOWFLAKE.CORE.NEGATIVE_PERCENT(SELECT n FROM t),
  SNOWFLAKE.CORE.MEDIAN(SELECT n FROM t), SNOWFLAKE.CORE.VARIANCE(SELECT n FROM t),
  SNOWFLAKE.CORE.FALSE_COUNT(SELECT flag FROM t), SNOWFLAKE.CORE.FRESHNESS(SELECT seen FROM t);
--> 50 | 1 | 2 | 25 | 0 | 9.75 | 2 | 300
SELECT SNOWFLAKE.CORE.AVG(SELECT word FROM t);
--! Invalid argument types for function .AVG.
SELECT SNOWFLAKE.CORE.NULL_COUNT(n) FROM t;
--! takes a query
SELECT SNOWFLAKE.CORE.ACCEPTED_VALUES(SELECT n FROM t);
--! cannot be called directly
SELECT SNOWFLAKE.CORE.OUTLIER_COUNT(SELECT n FROM t);
--! SNOWFLAKE.CORE.OUTLIER_COUNT is not supported

-- case: a function of two tables, with an overload, is shown, described and written out
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-data-metric-function
CREATE DATA METRIC FUNCTION orphans(child TABLE(a INT), parent TABLE(b INT)) RETURNS NUMBER COMMENT = 'keys'
  AS 'SELECT COUNT(*) FROM child WHERE a NOT IN (SELECT b FROM parent)';
CREATE DATA METRIC FUNCTION orphans(t TABLE(a STRING)) RETURNS NUMBER AS 'SELECT -COUNT(*) FROM t';
SELECT orphans((SELECT * FROM VALUES (1), (2), (3)), (SELECT 2)), orphans(SELECT 'x');
--> 2 | -1
SHOW DATA METRIC FUNCTIONS ->> SELECT "arguments", "is_data_metric" FROM $1 WHERE "max_num_arguments" = 2;
--> ORPHANS(TABLE(NUMBER), TABLE(NUMBER)) RETURN NUMBER | Y
DESCRIBE FUNCTION orphans(TABLE(NUMBER), TABLE(NUMBER)) ->> SELECT "value" FROM $1 WHERE "property" = 'signature';
--> (CHILD TABLE(A NUMBER), PARENT TABLE(B NUMBER))
SET ddl = GET_DDL('function', 'orphans(TABLE(NUMBER), TABLE(NUMBER))');
ALTER FUNCTION orphans(TABLE(NUMBER), TABLE(NUMBER)) RENAME TO strays;
EXECUTE IMMEDIATE $ddl;
SELECT orphans((SELECT 1), (SELECT 2)), strays((SELECT 1), (SELECT 1));
--> 1 | 0

-- case: a bad function is refused when it is made
CREATE DATA METRIC FUNCTION f(t TABLE(a INT)) RETURNS STRING AS 'SELECT 1';
--! must return a NUMBER
CREATE DATA METRIC FUNCTION f(t TABLE(a DATE)) RETURNS NUMBER AS 'SELECT MAX(a) FROM t';
--! incompatible
CREATE DATA METRIC FUNCTION f(t TABLE(a INT)) RETURNS NUMBER AS 'SELECT MAX(b) FROM t';
--! Invalid identifier 'B'
CREATE DATA METRIC FUNCTION f(t TABLE(a DATE)) RETURNS NUMBER AS 'SELECT COUNT(*) FROM t WHERE a < CURRENT_DATE';
--! deterministic
CREATE DATA METRIC FUNCTION f(t TABLE(a DATE)) RETURNS NUMBER
  AS 'SELECT COUNT(*) FROM t WHERE a < SNOWFLAKE.CORE.DATA_METRIC_SCHEDULED_TIME()';
SELECT f(SELECT '2030-01-01'::DATE);
--> 1
CREATE DYNAMIC TABLE d TARGET_LAG = '1 day' WAREHOUSE = wh AS SELECT f(SELECT '2030-01-01'::DATE) AS n;
--! cannot use the data metric function F
