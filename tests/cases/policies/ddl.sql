-- The statements that make, show, set and drop policies.

-- case: a policy is shown, described, altered and renamed
-- source: https://docs.snowflake.com/en/sql-reference/sql/desc-masking-policy
CREATE MASKING POLICY hush AS (val STRING) RETURNS STRING -> 'one' COMMENT = 'quiet' EXEMPT_OTHER_POLICIES = TRUE;
CREATE ROW ACCESS POLICY small AS (n NUMBER, d DATE) RETURNS BOOLEAN -> n < 10;
SHOW MASKING POLICIES ->> SELECT "name", "kind", "owner", "comment", "options" FROM $1;
--> HUSH | MASKING_POLICY | ACCOUNTADMIN | quiet | {"EXEMPT_OTHER_POLICIES": "TRUE"}
SHOW ROW ACCESS POLICIES LIKE 's%' IN SCHEMA public ->> SELECT "name", "kind" FROM $1;
--> SMALL | ROW_ACCESS_POLICY
DESCRIBE ROW ACCESS POLICY small;
--> SMALL | (N NUMBER, D DATE) | BOOLEAN | n < 10
CREATE TABLE t (word STRING WITH MASKING POLICY hush) AS SELECT 'a';
ALTER MASKING POLICY hush SET BODY -> val || '!';
ALTER MASKING POLICY hush RENAME TO loud;
SELECT word FROM t;
--> a!
DESC MASKING POLICY loud;
--> LOUD | (VAL VARCHAR) | VARCHAR(16777216) | val || '!'
DESCRIBE TABLE t ->> SELECT "policy name" FROM $1;
--> TEST_DB.PUBLIC.LOUD
CREATE OR ALTER MASKING POLICY loud AS (val STRING) RETURNS STRING -> 'two';
SELECT word FROM t;
--> two
CREATE OR ALTER MASKING POLICY loud AS (other STRING) RETURNS STRING -> 'two';
--! signature
CREATE OR REPLACE MASKING POLICY loud AS (val STRING) RETURNS STRING -> val;
--! cannot be dropped/replaced

-- case: a bad policy is refused when it is made
CREATE MASKING POLICY p AS (v STRING) RETURNS STRING -> nobody;
--! Invalid identifier 'NOBODY'
CREATE MASKING POLICY p AS (v DATE) RETURNS DATE -> 7;
--! incompatible
CREATE MASKING POLICY p AS (v INT) RETURNS INT -> SUM(v);
--! aggregate
CREATE ROW ACCESS POLICY p AS (v INT) RETURNS INT -> v;
--! BOOLEAN
CREATE ROW ACCESS POLICY p AS () RETURNS BOOLEAN -> TRUE;
--! at least one argument
CREATE ROW ACCESS POLICY p AS (v INT) RETURNS BOOLEAN -> TRUE EXEMPT_OTHER_POLICIES = TRUE;
--! EXEMPT_OTHER_POLICIES
CREATE AGGREGATION POLICY p AS () RETURNS AGGREGATION_CONSTRAINT -> NO_AGGREGATION_CONSTRAINT();
--! AGGREGATION POLICY is not supported
CREATE PROJECTION POLICY p AS () RETURNS PROJECTION_CONSTRAINT -> PROJECTION_CONSTRAINT(ALLOW => TRUE);
--! PROJECTION POLICY is not supported

-- case: GET_DDL writes the policies, and what it writes runs
CREATE MASKING POLICY hush AS (v STRING, ok BOOLEAN) RETURNS STRING -> IFF(ok, v, 'hidden');
CREATE ROW ACCESS POLICY small AS (n INT) RETURNS BOOLEAN -> n < 10;
CREATE TABLE t (id INT, word STRING MASKING POLICY hush USING (word, shown), shown BOOLEAN) ROW ACCESS POLICY small ON (id);
CREATE VIEW v (id, word MASKING POLICY hush USING (word, shown), shown) WITH ROW ACCESS POLICY small ON (id)
  AS SELECT * FROM VALUES (1, 'a', FALSE), (11, 'b', TRUE);
SET (t, v, p) = (GET_DDL('table', 't'), GET_DDL('view', 'v'), GET_DDL('policy', 'hush'));
SELECT CONTAINS($t, 'WITH MASKING POLICY TEST_DB.PUBLIC.HUSH USING (WORD, SHOWN)'),
  CONTAINS($t, 'WITH ROW ACCESS POLICY TEST_DB.PUBLIC.SMALL ON (ID)');
--> true | true
DROP TABLE t;
DROP VIEW v;
EXECUTE IMMEDIATE $p;
EXECUTE IMMEDIATE $t;
EXECUTE IMMEDIATE $v;
INSERT INTO t VALUES (2, 'c', FALSE), (12, 'd', TRUE);
SELECT id, word FROM v UNION ALL SELECT id, word FROM t ORDER BY 1;
--> 1 | hidden
--> 2 | hidden

-- case: several policies change in one statement
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE ROW ACCESS POLICY odd AS (n INT) RETURNS BOOLEAN -> n % 2 = 1;
CREATE ROW ACCESS POLICY even AS (n INT) RETURNS BOOLEAN -> n % 2 = 0;
CREATE TABLE t AS SELECT * FROM VALUES (1, 'a', 'b'), (2, 'c', 'd') AS v (id, x, y);
ALTER TABLE t MODIFY COLUMN x SET MASKING POLICY hush, COLUMN y SET MASKING POLICY hush;
ALTER TABLE t ADD ROW ACCESS POLICY odd ON (id);
ALTER TABLE t ADD ROW ACCESS POLICY even ON (id);
--! already has
ALTER TABLE t DROP ROW ACCESS POLICY even;
--! not attached
ALTER TABLE t DROP ROW ACCESS POLICY odd, ADD ROW ACCESS POLICY even ON (id);
SELECT * FROM t;
--> 2 | hidden | hidden
ALTER TABLE t DROP ALL ROW ACCESS POLICIES;
ALTER TABLE t ALTER (x UNSET MASKING POLICY, y UNSET MASKING POLICY);
SELECT * FROM t ORDER BY id;
--> 1 | a | b
--> 2 | c | d

-- case: a column is an argument of one kind of policy, unless its mask is exempt
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-masking-policy
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE MASKING POLICY exempt AS (v STRING) RETURNS STRING -> 'hidden' EXEMPT_OTHER_POLICIES = TRUE;
CREATE ROW ACCESS POLICY only_a AS (v STRING) RETURNS BOOLEAN -> v = 'a';
CREATE TABLE t (word STRING MASKING POLICY hush) AS SELECT * FROM VALUES ('a'), ('b');
ALTER TABLE t ADD ROW ACCESS POLICY only_a ON (word);
--! masked by another policy
ALTER TABLE t MODIFY COLUMN word SET MASKING POLICY exempt FORCE;
ALTER TABLE t ADD ROW ACCESS POLICY only_a ON (word);
SELECT word FROM t;
--> hidden

-- case: policies follow a column that is renamed, and hold on to their arguments
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE ROW ACCESS POLICY small AS (n INT) RETURNS BOOLEAN -> n < 10;
CREATE TABLE t (id INT, word STRING MASKING POLICY hush) WITH ROW ACCESS POLICY small ON (id);
INSERT INTO t VALUES (1, 'a'), (11, 'b');
ALTER TABLE t RENAME COLUMN word TO term;
ALTER TABLE t RENAME COLUMN id TO n;
ALTER TABLE t ADD COLUMN word STRING DEFAULT 'open', note STRING DEFAULT 'x' WITH MASKING POLICY hush;
SELECT * FROM t;
--> 1 | hidden | open | hidden
ALTER TABLE t DROP COLUMN n;
--! argument of a policy
ALTER TABLE t DROP COLUMN term, note;
DROP MASKING POLICY hush;

-- case: CREATE OR ALTER keeps the policies, and sets none
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE TAG private;
ALTER TAG private SET MASKING POLICY hush;
CREATE TABLE t (word STRING MASKING POLICY hush) AS SELECT 'a';
CREATE VIEW v (a MASKING POLICY hush, b WITH TAG (private = 'y')) AS SELECT 'a', 'b';
CREATE OR ALTER TABLE t (word STRING, n INT);
CREATE OR ALTER VIEW v AS SELECT 'c' AS b, 'd' AS a;
CREATE OR ALTER TAG private COMMENT = 'again';
SELECT word, a, b FROM t, v;
--> hidden | hidden | hidden
CREATE OR ALTER TABLE t (word STRING MASKING POLICY hush);
--! not supported

-- case: a cloned schema has policies and tags of its own, and LIKE keeps the masks
-- source: https://docs.snowflake.com/en/user-guide/security-column-intro
CREATE SCHEMA one;
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'one';
CREATE TAG private;
ALTER TAG private SET MASKING POLICY hush;
CREATE TABLE t (a STRING MASKING POLICY hush, b STRING TAG (private = 'y')) AS SELECT 'a', 'b';
CREATE SCHEMA two CLONE one;
ALTER MASKING POLICY two.hush SET BODY -> 'two';
CREATE TABLE public.alike LIKE one.t;
INSERT INTO public.alike VALUES ('a', 'b');
SELECT * FROM one.t, two.t, public.alike;
--> one | one | two | two | one | one

-- case: a schema cannot take away a policy that is used outside it
CREATE SCHEMA rules;
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE TABLE inside (word STRING MASKING POLICY hush);
CREATE TABLE public.outside (word STRING MASKING POLICY hush) AS SELECT 'a';
DROP SCHEMA rules;
--! associated
DROP TABLE public.outside;
DROP SCHEMA rules;
UNDROP TABLE public.outside;
SELECT word FROM public.outside;
--! policy on \(WORD\) was dropped
ALTER TABLE public.outside MODIFY COLUMN word UNSET MASKING POLICY;
SELECT word FROM public.outside;
--> a

-- case: a materialized view and the policies of its table exclude each other
-- source: https://docs.snowflake.com/en/user-guide/security-column-intro
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE TABLE t (id INT, word STRING MASKING POLICY hush, other STRING);
CREATE MATERIALIZED VIEW m AS SELECT word FROM t;
--! CREATE ON MASKING POLICY COLUMN
CREATE MATERIALIZED VIEW m AS SELECT id FROM t;
ALTER TABLE t MODIFY COLUMN other SET MASKING POLICY hush;
--! materialized views exist

-- case: policies survive a restart
-- server: --data {dir}/store
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE ROW ACCESS POLICY small AS (n INT) RETURNS BOOLEAN -> n < 10;
CREATE TABLE t (id INT, word STRING MASKING POLICY hush) WITH ROW ACCESS POLICY small ON (id);
INSERT INTO t VALUES (1, 'a'), (11, 'b');
-- restart: kill
SELECT * FROM t;
--> 1 | hidden

-- case: a mask cannot be set together with other changes of columns
CREATE MASKING POLICY m AS (v STRING) RETURNS STRING -> '*';
CREATE TABLE t (a STRING, b STRING);
ALTER TABLE t MODIFY COLUMN a SET MASKING POLICY m, COLUMN b SET NOT NULL;
--! MASKING POLICY together with other changes of columns is not supported
ALTER TABLE t ALTER (b COMMENT 'x', a UNSET MASKING POLICY);
--! MASKING POLICY together with other changes of columns is not supported
ALTER TABLE t ALTER b COMMENT 'masking policy';
