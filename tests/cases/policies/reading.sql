-- Policies where rows are read other than by a plain query.
-- server: --clock 2030-01-07T00:00:00Z

-- case: a virtual column is computed from the masked value
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE TABLE t (word STRING MASKING POLICY hush, loud STRING AS (UPPER(word)), size NUMBER AS (LENGTH(loud)));
INSERT INTO t VALUES ('pin');
SELECT * FROM t;
--> hidden | HIDDEN | 6
ALTER TABLE t MODIFY COLUMN loud SET MASKING POLICY hush;
--! virtual column
ALTER TABLE t ADD COLUMN n NUMBER AS (word::NUMBER);
--! ^A new column cannot be computed for some row of 'T', which has a policy

-- case: a mask may be longer than its column, and a number keeps its scale
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'far too long';
CREATE MASKING POLICY same AS (v NUMBER) RETURNS NUMBER -> IFF(v > 5, 123456, v);
CREATE TABLE t (code CHAR(2) MASKING POLICY hush, price NUMBER(4, 2) MASKING POLICY same);
INSERT INTO t VALUES ('ab', 1.25), ('cd', 9);
SELECT * FROM t ORDER BY price;
--> far too long | 1.25
--> far too long | 123456.00

-- case: MERGE matches only visible rows, while TRUNCATE and INSERT OVERWRITE take them all
CREATE ROW ACCESS POLICY small AS (n INT) RETURNS BOOLEAN -> n < 10;
CREATE TABLE t (id INT, note STRING) WITH ROW ACCESS POLICY small ON (id);
INSERT INTO t VALUES (1, 'old'), (11, 'old');
BEGIN;
INSERT INTO t VALUES (2, 'old'), (12, 'old');
MERGE INTO t USING (SELECT * FROM VALUES (2), (11), (12)) s ON t.id = s.column1
  WHEN MATCHED THEN UPDATE SET note = 'matched' WHEN NOT MATCHED THEN INSERT VALUES (s.column1, 'new');
COMMIT;
CREATE TABLE truncated CLONE t;
TRUNCATE truncated;
INSERT OVERWRITE INTO t VALUES (3, 'only');
ALTER ROW ACCESS POLICY small SET BODY -> TRUE;
SELECT * FROM t UNION ALL SELECT * FROM truncated;
--> 3 | only

-- case: the past and the changes of a view go by today's mapping table
-- source: https://docs.snowflake.com/en/user-guide/security-row-intro
CREATE TABLE sales (area STRING, amount INT);
CREATE VIEW v AS SELECT area, amount FROM sales;
CREATE STREAM s ON VIEW v;
INSERT INTO sales VALUES ('n', 1), ('s', 2);
SELECT SYSTEM$ADVANCE_CLOCK('1 hour');
CREATE TABLE areas AS SELECT 's' AS allowed;
CREATE ROW ACCESS POLICY by_area AS (a STRING) RETURNS BOOLEAN -> a IN (SELECT allowed FROM areas);
ALTER TABLE sales ADD ROW ACCESS POLICY by_area ON (area);
SELECT (SELECT SUM(amount) FROM v AT(OFFSET => -60)), (SELECT SUM(amount) FROM sales AT(OFFSET => -60)), (SELECT SUM(amount) FROM s);
--> 2 | 2 | 2
UPDATE areas SET allowed = 'n';
SELECT amount, METADATA$ACTION FROM s;
--> 1 | INSERT

-- case: an incremental refresh follows a mapping table, a grant and a new body
-- source: https://docs.snowflake.com/en/user-guide/dynamic-tables/supported-queries
CREATE TABLE areas AS SELECT 'n' AS allowed;
CREATE ROLE everywhere;
CREATE ROW ACCESS POLICY by_area AS (a STRING) RETURNS BOOLEAN ->
  IS_ROLE_IN_SESSION('EVERYWHERE') OR EXISTS (SELECT 1 FROM areas WHERE allowed = a);
CREATE MASKING POLICY same AS (v INT) RETURNS INT -> v * (SELECT MAX(LENGTH(allowed)) FROM areas);
CREATE TABLE sales (area STRING, amount INT MASKING POLICY same) WITH ROW ACCESS POLICY by_area ON (area);
INSERT INTO sales VALUES ('n', 1), ('s', 20), ('e', 300);
CREATE DYNAMIC TABLE total TARGET_LAG = '1 day' WAREHOUSE = wh REFRESH_MODE = INCREMENTAL AS SELECT SUM(amount) AS n FROM sales;
ALTER DYNAMIC TABLE total REFRESH ->> SELECT "statistics" FROM $1;
--> No new data
UPDATE sales SET amount = amount + 1;
ALTER DYNAMIC TABLE total REFRESH;
SELECT n FROM total;
--> 2
INSERT INTO areas VALUES ('s');
ALTER DYNAMIC TABLE total REFRESH;
SELECT n FROM total;
--> 22
GRANT ROLE everywhere TO ROLE accountadmin;
ALTER DYNAMIC TABLE total REFRESH;
SELECT n FROM total;
--> 322
ALTER ROW ACCESS POLICY by_area SET BODY -> a = 'e';
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
ALTER DYNAMIC TABLE total REFRESH;
SELECT n FROM total;
--> 300
SELECT refresh_action FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY()) ORDER BY data_timestamp DESC LIMIT 1;
--> REINITIALIZE

-- case: a dynamic table's own policies hide nothing from its refresh, and outlast a change of type
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE ROW ACCESS POLICY small AS (n INT) RETURNS BOOLEAN -> n < 10;
CREATE TABLE t (id INT, word VARCHAR(5));
INSERT INTO t VALUES (1, 'a'), (11, 'b');
CREATE DYNAMIC TABLE d (id, word MASKING POLICY hush) TARGET_LAG = '1 day' WAREHOUSE = wh WITH ROW ACCESS POLICY small ON (id)
  AS SELECT id, word FROM t;
ALTER TABLE t ALTER COLUMN word TYPE VARCHAR(9);
UPDATE t SET word = 'c' WHERE id = 11;
ALTER DYNAMIC TABLE d REFRESH;
SELECT * FROM d;
--> 1 | hidden
SELECT GET_DDL('dynamic_table', 'd') LIKE '%WORD WITH MASKING POLICY%WITH ROW ACCESS POLICY%';
--> true
ALTER DYNAMIC TABLE d DROP ALL ROW ACCESS POLICIES;
ALTER DYNAMIC TABLE d MODIFY COLUMN word UNSET MASKING POLICY;
SELECT * FROM d ORDER BY id;
--> 1 | a
--> 11 | c
