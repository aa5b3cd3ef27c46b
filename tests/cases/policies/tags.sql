-- Masking policies that come by a tag.

-- case: a policy reads the value of the tag, which a schema hands down
-- source: https://docs.snowflake.com/en/user-guide/tag-based-masking-policies
CREATE TAG secrecy;
CREATE MASKING POLICY by_value AS (v STRING) RETURNS STRING ->
  IFF(SYSTEM$GET_TAG_ON_CURRENT_COLUMN('test_db.public.secrecy') = 'open', v, CURRENT_SCHEMA());
ALTER TAG secrecy SET MASKING POLICY by_value;
CREATE SCHEMA vault WITH TAG (public.secrecy = 'closed');
CREATE TABLE t (a STRING, b STRING TAG (public.secrecy = 'open'), n INT) AS SELECT 'a', 'b', 1;
SELECT * FROM t;
--> VAULT | b | 1
SELECT column_name, tag_value, level FROM TABLE(INFORMATION_SCHEMA.TAG_REFERENCES_ALL_COLUMNS('t', 'table')) ORDER BY 1;
--> A | closed | SCHEMA
--> B | open | COLUMN
--> N | closed | SCHEMA
SELECT ref_entity_domain, ref_column_name, tag_name FROM TABLE(INFORMATION_SCHEMA.POLICY_REFERENCES(POLICY_NAME => 'public.by_value')) ORDER BY 2;
--> TABLE | A | SECRECY
--> TABLE | B | SECRECY
--> TAG | NULL | SECRECY
SELECT SYSTEM$GET_TAG_ON_CURRENT_TABLE('public.secrecy');
--! only in the body of a policy
DROP TAG public.secrecy;
--! associated
DROP SCHEMA public;
--! associated
ALTER TAG public.secrecy UNSET MASKING POLICY public.by_value;
SELECT a FROM t;
--> a
DROP TAG public.secrecy;

-- case: a column whose tags disagree cannot be read, and the others can
CREATE TAG one;
CREATE TAG two;
CREATE MASKING POLICY first AS (v STRING) RETURNS STRING -> 'first';
CREATE MASKING POLICY second AS (v STRING) RETURNS STRING -> 'second';
ALTER TAG one SET MASKING POLICY first;
ALTER TAG two SET MASKING POLICY second;
CREATE TABLE t (id INT, word STRING TAG (one = 'y', two = 'y')) AS SELECT 1, 'a';
SELECT word FROM t;
--! multiple masking policies
SELECT id FROM t;
--> 1
SELECT DISTINCT policy_status FROM TABLE(INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => 't', REF_ENTITY_DOMAIN => 'table'));
--> MULTIPLE_MASKING_POLICY_ASSIGNED_TO_THE_COLUMN
ALTER TAG two SET MASKING POLICY first FORCE;
SELECT word FROM t;
--> first

-- case: a conditional policy on a tag finds its further columns by name
CREATE TAG private;
CREATE MASKING POLICY if_listed AS (v STRING, listed BOOLEAN) RETURNS STRING -> IFF(listed, v, 'hidden');
ALTER TAG private SET MASKING POLICY if_listed;
CREATE TABLE t (word STRING TAG (private = 'y')) AS SELECT 'a';
SELECT word FROM t;
--! lacks a column
ALTER TABLE t ADD COLUMN listed BOOLEAN DEFAULT TRUE;
SELECT word FROM t;
--> a

-- case: a schema's tag does not mask the directory table of a stage
CREATE TAG private;
CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
ALTER TAG private SET MASKING POLICY hush;
ALTER SCHEMA public SET TAG private = 'y';
CREATE STAGE files DIRECTORY = (ENABLE = TRUE);
COPY INTO @files/one FROM (SELECT 1) SINGLE = TRUE;
ALTER STAGE files REFRESH;
SELECT relative_path FROM DIRECTORY(@files);
--> one
