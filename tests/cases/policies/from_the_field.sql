-- case: a masking policy masks a column
-- source: https://docs.snowflake.com/en/sql-reference/functions/is_role_in_session
CREATE MASKING POLICY hide AS (v STRING) RETURNS STRING -> CASE WHEN IS_ROLE_IN_SESSION('NO_SUCH_ROLE') THEN v ELSE '###' END;
CREATE TABLE staff (phone STRING MASKING POLICY hide);
INSERT INTO staff VALUES ('555');
SELECT phone FROM staff;
--> ###

-- case: a masking policy hides a column from other roles
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-masking-policy
CREATE TABLE lockers (id INT, code STRING);
INSERT INTO lockers VALUES (1, '4471');
CREATE MASKING POLICY hide_code AS (v STRING) RETURNS STRING -> IFF(CURRENT_ROLE() = 'JANITOR', v, 'xxxx');
ALTER TABLE lockers MODIFY COLUMN code SET MASKING POLICY hide_code;
SELECT id, code FROM lockers;
--> 1 | xxxx
ALTER TABLE lockers MODIFY COLUMN code UNSET MASKING POLICY;
SELECT id, code FROM lockers;
--> 1 | 4471

-- case: a row access policy filters a table
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-row-access-policy
CREATE TABLE trails (name STRING, open_to_all BOOLEAN);
INSERT INTO trails VALUES ('ridge', TRUE), ('quarry', FALSE);
CREATE ROW ACCESS POLICY only_open AS (flag BOOLEAN) RETURNS BOOLEAN -> flag OR CURRENT_ROLE() = 'RANGER';
ALTER TABLE trails ADD ROW ACCESS POLICY only_open ON (open_to_all);
SELECT name FROM trails;
--> ridge

-- case: the tags of all of a table's columns are listed
-- source: https://docs.snowflake.com/en/sql-reference/functions/tag_references_all_columns
CREATE TAG unit;
CREATE TABLE planks (id INT, width INT WITH TAG (unit = 'mm'));
SELECT tag_name, tag_value, column_name, domain FROM TABLE(INFORMATION_SCHEMA.TAG_REFERENCES_ALL_COLUMNS('planks', 'table'));
--> UNIT | mm | WIDTH | COLUMN
