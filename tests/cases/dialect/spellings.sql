-- Spellings that scripts use and that sqlglot reads in a way of its own, and names.

-- case: TRY_CAST takes BOOLEAN like any other type
SELECT TRY_CAST('on' AS BOOLEAN), TRY_CAST('perhaps' AS BOOLEAN);
--> true | NULL

-- case: TRIM takes the standard's words
SELECT TRIM(BOTH 'x' FROM 'xax'), TRIM(LEADING '0' FROM '070'), '.' || TRIM(TRAILING FROM ' a ') || '.', TRIM('x' FROM 'xa'), TRIM(both)
  FROM (SELECT ' b ' AS both);
--> a | 70 | . a. | a | b

-- case: a unary plus makes a number
SELECT +'007' || '!', 1 + +2;
--> 7! | 3
SELECT +'seven';
--! seven

-- case: a hexadecimal number is not a BINARY
SELECT 0x1F;
--! hexadecimal number

-- case: words that Snowflake does not reserve can name columns
CREATE TABLE t AS SELECT 1 AS offset, 2 AS limit, 3 AS top, 4 AS window;
SELECT top, offset, limit, RANK() OVER (PARTITION BY window ORDER BY offset DESC) FROM t
  GROUP BY top, offset, limit, window ORDER BY limit, offset LIMIT 1 OFFSET 0;
--> 3 | 1 | 2 | 1

-- case: QUOTED_IDENTIFIERS_IGNORE_CASE keeps quoted names in upper case, and leaves keys alone
-- source: https://docs.snowflake.com/en/sql-reference/identifiers-syntax
ALTER SESSION SET QUOTED_IDENTIFIERS_IGNORE_CASE = TRUE;
CREATE TABLE "Raw" AS SELECT {'a': {'b': 1}} AS "doc";
SELECT "Raw"."doc":"a"."b" AS "found it" FROM raw;
-- columns: FOUND IT
--> 1

-- case: RESULT_SCAN needs no argument, and tells repeated names apart
-- source: https://docs.snowflake.com/en/sql-reference/functions/result_scan
SELECT 1 AS id, 2 AS id, 3 AS id;
SELECT * FROM TABLE(RESULT_SCAN());
-- columns: ID | ID_1 | ID_2
--> 1 | 2 | 3

-- case: INFORMATION_SCHEMA and ACCOUNT_USAGE can be the current schema
CREATE TABLE only_here (n INT);
USE SCHEMA information_schema;
SELECT CURRENT_SCHEMA(), table_name FROM tables WHERE table_schema = 'PUBLIC';
--> INFORMATION_SCHEMA | ONLY_HERE
USE DATABASE snowflake;
USE SCHEMA account_usage;
SELECT CURRENT_DATABASE(), COUNT(*) > 0 FROM tables WHERE table_name = 'ONLY_HERE';
--> SNOWFLAKE | true

-- case: IDENTIFIER can name a function
-- source: https://docs.snowflake.com/en/sql-reference/identifier-literal
CREATE FUNCTION seven() RETURNS INT AS '7';
SET f = 'public.seven';
SELECT IDENTIFIER($f)(), IDENTIFIER('upper')('a');
--> 7 | A

-- case: SEARCH_PATH says where a query looks, and must name schemas that exist
-- source: https://docs.snowflake.com/en/sql-reference/name-resolution
CREATE SCHEMA lib;
CREATE TABLE t AS SELECT 1 AS n;
CREATE FUNCTION twice(n INT) RETURNS INT AS 'n * 2';
USE SCHEMA public;
ALTER SESSION SET SEARCH_PATH = '$current, $public, test_db.lib';
SELECT twice(n), CURRENT_SCHEMAS() FROM t;
--> 2 | ["TEST_DB.PUBLIC", "TEST_DB.LIB"]
CREATE VIEW v AS SELECT n FROM t;
--! does not exist
ALTER SESSION SET SEARCH_PATH = 'nowhere';
--! does not exist

-- case: padding a BINARY value has no default
-- source: https://docs.snowflake.com/en/sql-reference/functions/lpad
SELECT LPAD(X'61', 3);
--! third argument

-- case: a column or a key may be named like a type
CREATE TABLE plans (interval INT, range INT, file INT, v VARIANT);
INSERT INTO plans SELECT 3, 1, 9, {'unknown': 5};
UPDATE plans SET interval = interval + 1 WHERE interval IN (3) AND range < 2 AND NOT file < 2;
SELECT interval - 1, interval days, v:unknown, '2024-01-01'::DATE + INTERVAL '1 day' FROM plans ORDER BY interval DESC;
--> 3 | 4 | 5 | 2024-01-02
