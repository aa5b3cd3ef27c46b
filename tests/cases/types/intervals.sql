-- case: intervals are values
-- source: https://docs.snowflake.com/en/sql-reference/data-types-datetime
CREATE TABLE t AS SELECT TO_TIMESTAMP('2025-10-05 01:02:03') - TO_TIMESTAMP('2025-09-15 11:36:22') AS i;
SELECT SYSTEM$TYPEOF(i), i::INTERVAL DAY(2) TO SECOND(2)::VARCHAR, CAST(-i AS INTERVAL HOUR)::VARCHAR, DAY(i), EXTRACT(MINUTE FROM i) FROM t;
--> INTERVAL DAY(9) TO SECOND(9)[SB16] | +19 13:25:41.00 | -469 | 19 | 25
SELECT '2025-09-15 11:36:22'::TIMESTAMP + i, '2025-10-05'::DATE - i, i > INTERVAL '19' DAY, (i * 2 - INTERVAL '1' HOUR)::VARCHAR, (i / 2)::VARCHAR FROM t;
--> 2025-10-05 01:02:03 | 2025-09-15 10:34:19 | true | +39 01:51:22.000000000 | +9 18:42:50.500000000
SELECT (INTERVAL '-44-11' YEAR(2) TO MONTH)::VARCHAR, (INTERVAL '4.3' SECOND(5, 6))::VARCHAR, (INTERVAL '11 10:09' DAY(2) TO MINUTE)::VARCHAR;
--> -44-11 | +4.300000 | +11 10:09
CREATE TABLE candidates (experience INTERVAL YEAR(2) TO MONTH);
INSERT INTO candidates VALUES ('14-4'), ('0-2'), (NULL);
SELECT experience, experience::VARCHAR, '2020-01-31'::DATE + experience FROM candidates ORDER BY 1;
--> 2 | +0-02 | 2020-03-31
--> 172 | +14-04 | 2034-05-31
--> NULL | NULL | NULL
SELECT SUM(experience)::VARCHAR, AVG(experience)::VARCHAR, MAX(experience)::VARCHAR FROM candidates;
--> +14-06 | +7-03 | +14-04
INSERT INTO candidates VALUES ('100-0');
--! out of range
INSERT INTO candidates VALUES ('1-12');
--! not a valid INTERVAL
SELECT i + experience FROM t, candidates;
--! Invalid argument types
CREATE DYNAMIC TABLE d TARGET_LAG = DOWNSTREAM WAREHOUSE = wh AS SELECT i FROM t;
--! cannot have an interval column
SELECT i::VARIANT FROM t;
--! Cannot convert
SELECT INTERVAL '1 day, 2 hours';
--! as a value is not supported
