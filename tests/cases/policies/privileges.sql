-- Who may set a policy, and whom a policy takes to be asking.

-- case: the account's APPLY privileges need no privilege on the table, and read nothing
-- source: https://docs.snowflake.com/en/user-guide/security-column-intro
CREATE ROLE officer;
GRANT USAGE ON DATABASE test_db TO ROLE officer;
GRANT USAGE, CREATE MASKING POLICY, CREATE ROW ACCESS POLICY, CREATE TAG ON SCHEMA public TO ROLE officer;
GRANT USAGE ON WAREHOUSE wh TO ROLE officer;
GRANT APPLY MASKING POLICY, APPLY TAG ON ACCOUNT TO ROLE officer;
CREATE TABLE t AS SELECT 1 AS id, 'a' AS one, 'b' AS two;
CREATE SCHEMA locked;
CREATE TABLE t (one STRING);
USE SCHEMA public;
USE ROLE officer;
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE ROW ACCESS POLICY nothing AS (n INT) RETURNS BOOLEAN -> FALSE;
CREATE TAG private;
ALTER TAG private SET MASKING POLICY hush;
ALTER TABLE t MODIFY COLUMN one SET MASKING POLICY hush;
ALTER TABLE t MODIFY COLUMN two SET TAG private = 'y';
ALTER TABLE t MODIFY COLUMN two COMMENT 'mine';
--! does not exist or not authorized
ALTER TABLE t ADD ROW ACCESS POLICY nothing ON (id);
--! does not exist or not authorized
ALTER TABLE locked.t MODIFY COLUMN one SET MASKING POLICY hush;
--! does not exist or not authorized
SELECT * FROM t;
--! does not exist or not authorized
SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.POLICY_REFERENCES(POLICY_NAME => 'hush'));
--> 3
USE ROLE accountadmin;
SELECT * FROM t;
--> 1 | hidden | hidden

-- case: a tag's owner cannot take its mask off, and a reader sees no references
-- source: https://docs.snowflake.com/en/user-guide/tag-based-masking-policies
CREATE ROLE steward;
GRANT USAGE ON DATABASE test_db TO ROLE steward;
GRANT USAGE ON SCHEMA public TO ROLE steward;
GRANT USAGE ON WAREHOUSE wh TO ROLE steward;
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE TAG private;
ALTER TAG private SET MASKING POLICY hush;
CREATE TABLE t (word STRING TAG (private = 'y'));
GRANT OWNERSHIP ON TAG private TO ROLE steward;
GRANT SELECT ON TABLE t TO ROLE steward;
USE ROLE steward;
ALTER TAG private UNSET MASKING POLICY hush;
--! Insufficient privileges
SHOW MASKING POLICIES;
--> (no rows)
SELECT * FROM TABLE(INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => 't', REF_ENTITY_DOMAIN => 'table'));
--> (no rows)

-- case: the invoker is the owner of the view, and the session's roles stay the reader's
-- source: https://docs.snowflake.com/en/sql-reference/functions/invoker_role
CREATE ROLE builder;
CREATE ROLE junior;
CREATE DATABASE ROLE local_reader;
GRANT ROLE junior TO ROLE builder;
GRANT DATABASE ROLE local_reader TO ROLE builder;
GRANT USAGE, CREATE VIEW ON SCHEMA public TO ROLE builder;
GRANT USAGE ON WAREHOUSE wh TO ROLE builder;
CREATE MASKING POLICY who AS (v STRING) RETURNS STRING -> CONCAT_WS(' ', CURRENT_ROLE(), INVOKER_ROLE(),
  IS_GRANTED_TO_INVOKER_ROLE('JUNIOR'), IS_ROLE_IN_SESSION('JUNIOR'), IS_DATABASE_ROLE_IN_SESSION('LOCAL_READER'));
CREATE TABLE t (word STRING MASKING POLICY who) AS SELECT 'a';
GRANT SELECT ON TABLE t TO ROLE builder;
USE ROLE builder;
CREATE VIEW v AS SELECT word FROM t;
SELECT word FROM t;
--> BUILDER BUILDER true true true
USE ROLE accountadmin;
SELECT t.word, v.word FROM t, v;
--> ACCOUNTADMIN ACCOUNTADMIN false false false | ACCOUNTADMIN BUILDER true false false

-- case: a table cannot be read once its policy's owner has lost the mapping table
CREATE ROLE officer;
GRANT USAGE ON DATABASE test_db TO ROLE officer;
GRANT USAGE ON SCHEMA public TO ROLE officer;
CREATE TABLE allowed AS SELECT 1 AS n;
GRANT SELECT ON TABLE allowed TO ROLE officer;
CREATE ROW ACCESS POLICY listed AS (v INT) RETURNS BOOLEAN -> v IN (SELECT n FROM allowed);
GRANT OWNERSHIP ON ROW ACCESS POLICY listed TO ROLE officer;
CREATE TABLE t (id INT) WITH ROW ACCESS POLICY listed ON (id) AS SELECT * FROM VALUES (1), (2);
SELECT id FROM t;
--> 1
REVOKE SELECT ON TABLE allowed FROM ROLE officer;
SELECT id FROM t;
--! row access policy 'LISTED' on 'T'.*ALLOWED' does not exist or not authorized

-- case: GET_DDL hides the policies and tags that a role has no privilege on
-- source: https://docs.snowflake.com/en/sql-reference/functions/get_ddl
CREATE ROLE r;
GRANT USAGE ON DATABASE test_db TO ROLE r;
GRANT USAGE ON SCHEMA public TO ROLE r;
CREATE MASKING POLICY m AS (v STRING) RETURNS STRING -> '*';
CREATE TAG g;
CREATE TABLE t (a STRING WITH MASKING POLICY m) WITH TAG (g = 'private');
GRANT SELECT ON TABLE t TO ROLE r;
USE ROLE r;
SELECT REGEXP_SUBSTR(GET_DDL('table', 't'), 'POLICY .*'), REGEXP_SUBSTR(GET_DDL('table', 't'), 'TAG .*');
--> POLICY #UNKNOWN_POLICY | TAG (#UNKNOWN_TAG='#UNKNOWN_VALUE');
USE ROLE accountadmin;
GRANT APPLY MASKING POLICY, APPLY TAG ON ACCOUNT TO ROLE r;
USE ROLE r;
SELECT REGEXP_SUBSTR(GET_DDL('table', 't'), 'POLICY .*'), REGEXP_SUBSTR(GET_DDL('table', 't'), 'TAG .*');
--> POLICY TEST_DB.PUBLIC.M | TAG (TEST_DB.PUBLIC.G='private');
