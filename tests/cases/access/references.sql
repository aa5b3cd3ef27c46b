-- case: a reference lets a procedure read with its caller's rights
-- source: https://docs.snowflake.com/en/developer-guide/stored-procedure/stored-procedures-calling-references
CREATE ROLE counter;
GRANT USAGE ON DATABASE test_db TO ROLE counter;
GRANT USAGE ON SCHEMA public TO ROLE counter;
CREATE TABLE private AS SELECT 42 AS x;
CREATE PROCEDURE peek(name VARCHAR) RETURNS VARCHAR AS $$ BEGIN RETURN (SELECT MAX(x) FROM IDENTIFIER(:name)) || ' ' || name; END $$;
GRANT OWNERSHIP ON PROCEDURE peek(VARCHAR) TO ROLE counter;
GRANT ROLE counter TO ROLE accountadmin;
CALL peek('private');
--! does not exist or not authorized
CALL peek(SYSTEM$REFERENCE('TABLE', 'private'));
--> *
SET used = (SELECT SPLIT_PART($1, ' ', 2) FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())));
CALL peek($used);
--! has expired
SET kept = (SELECT SYSTEM$REFERENCE('table', 'private', 'SESSION', 'SELECT'));
SELECT x FROM TABLE($kept);
--> 42
DELETE FROM IDENTIFIER($kept);
--! does not exist
SELECT SYSTEM$REFERENCE('TABLE', 'private', 'SESSION', 'INSERT');
--! confers INSERT is not supported
CREATE MASKING POLICY hide AS (x INT) RETURNS INT -> IFF(INVOKER_ROLE() = 'COUNTER', x, 0);
ALTER TABLE private MODIFY COLUMN x SET MASKING POLICY hide;
CALL peek($kept);
--! has a policy is not supported
USE ROLE counter;
USE SECONDARY ROLES NONE;
SELECT SYSTEM$REFERENCE('TABLE', 'private');
--! does not exist or not authorized
