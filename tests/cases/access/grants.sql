-- Who may grant and revoke what, and what becomes of grants afterwards.

-- case: a privilege that does not fit its object is refused
-- source: https://docs.snowflake.com/en/sql-reference/sql/grant-privilege
CREATE ROLE r;
CREATE TABLE t (n INT);
CREATE STAGE inside;
GRANT USAGE ON TABLE t TO ROLE r;
--! Invalid object type 'TABLE' for privilege 'USAGE'
GRANT SELECT ON SCHEMA public TO ROLE r;
--! Invalid object type 'SCHEMA' for privilege 'SELECT'
GRANT INSERT ON FUTURE STREAMS IN SCHEMA public TO ROLE r;
--! Invalid object type 'STREAM'
GRANT CREATE TABEL ON SCHEMA public TO ROLE r;
--! Did you mean CREATE TABLE
GRANT CREATE TABLE ON DATABASE test_db TO ROLE r;
--! Invalid object type 'DATABASE'
GRANT USAGE ON ALL WAREHOUSES IN DATABASE test_db TO ROLE r;
--! cannot be granted on in a database
GRANT USAGE ON STAGE inside TO ROLE r;
--! It has READ, WRITE
GRANT USAGE, READ ON ALL STAGES IN SCHEMA public TO ROLE r;
GRANT CREATE SNOWFLAKE.ML.FORECAST ON SCHEMA public TO ROLE r;
SHOW GRANTS TO ROLE r ->> SELECT "privilege", "granted_on" FROM $1 ORDER BY 1;
--> CREATE SNOWFLAKE.ML.FORECAST | SCHEMA
--> READ | STAGE

-- case: a role cannot raise its own rights
CREATE ROLE analyst;
CREATE TABLE t (n INT);
GRANT USAGE ON DATABASE test_db TO ROLE analyst;
GRANT USAGE ON SCHEMA public TO ROLE analyst;
GRANT SELECT ON TABLE t TO ROLE analyst;
USE ROLE analyst;
GRANT ROLE accountadmin TO ROLE analyst;
--! Insufficient privileges to operate on role 'ACCOUNTADMIN'
GRANT MANAGE GRANTS ON ACCOUNT TO ROLE analyst;
--! Insufficient privileges to operate on account
GRANT INSERT ON TABLE t TO ROLE analyst;
--! GRANT INSERT ON TABLE TEST_DB.PUBLIC.T TO ROLE ANALYST WITH GRANT OPTION
GRANT OWNERSHIP ON TABLE t TO ROLE analyst COPY CURRENT GRANTS;
--! Insufficient privileges
GRANT ALL ON FUTURE TABLES IN SCHEMA public TO ROLE analyst;
--! GRANT MANAGE GRANTS ON ACCOUNT TO ROLE ANALYST
ALTER ROLE analyst RENAME TO boss;
--! Insufficient privileges
ALTER ACCOUNT SET TIMEZONE = 'Asia/Tokyo';
--! GRANT ROLE ACCOUNTADMIN TO ROLE ANALYST

-- case: CASCADE spares a grant from another grantor, and a role revokes only what it granted
-- source: https://docs.snowflake.com/en/sql-reference/sql/revoke-privilege
CREATE ROLE agent;
CREATE ROLE buyer;
CREATE TABLE t (n INT);
GRANT USAGE ON DATABASE test_db TO ROLE public;
GRANT USAGE ON SCHEMA public TO ROLE public;
GRANT SELECT, INSERT ON TABLE t TO ROLE agent WITH GRANT OPTION;
GRANT SELECT ON TABLE t TO ROLE buyer;
USE ROLE agent;
GRANT ALL ON TABLE t TO ROLE buyer;
--~ partially executed.*DELETE
REVOKE SELECT ON TABLE t FROM ROLE buyer;
SHOW GRANTS ON TABLE t ->> SELECT "privilege", "granted_by" FROM $1 WHERE "grantee_name" = 'BUYER' ORDER BY 1;
--> INSERT | AGENT
--> SELECT | ACCOUNTADMIN
USE ROLE accountadmin;
REVOKE GRANT OPTION FOR INSERT ON TABLE t FROM ROLE agent;
--! dependent grants
REVOKE ALL ON TABLE t FROM ROLE agent CASCADE;
SHOW GRANTS ON TABLE t ->> SELECT "privilege", "grantee_name" FROM $1 ORDER BY 1;
--> OWNERSHIP | ACCOUNTADMIN
--> SELECT | BUYER

-- case: a future grant of OWNERSHIP gives new objects away
-- source: https://docs.snowflake.com/en/sql-reference/sql/grant-ownership
CREATE ROLE keeper;
CREATE ROLE rival;
GRANT OWNERSHIP ON FUTURE TABLES IN SCHEMA public TO ROLE keeper;
GRANT OWNERSHIP ON FUTURE TABLES IN SCHEMA public TO ROLE rival;
--! already exists
CREATE TABLE t (n INT);
CREATE TEMPORARY TABLE scratch (n INT);
SHOW TABLES ->> SELECT "name", "owner" FROM $1 ORDER BY 1;
--> SCRATCH | ACCOUNTADMIN
--> T | KEEPER

-- case: a database role owns a view, which reads with that role's rights
-- source: https://docs.snowflake.com/en/sql-reference/sql/grant-ownership
CREATE ROLE builder;
CREATE DATABASE ROLE builder;
CREATE TABLE t AS SELECT 1 AS n;
CREATE VIEW v AS SELECT n FROM t;
GRANT USAGE ON SCHEMA public TO DATABASE ROLE builder;
GRANT USAGE ON WAREHOUSE wh TO DATABASE ROLE builder;
--! outside its database
GRANT OWNERSHIP ON VIEW v TO DATABASE ROLE builder;
SHOW VIEWS ->> SELECT "owner", "owner_role_type" FROM $1;
--> BUILDER | DATABASE_ROLE
SELECT n FROM v;
--! GRANT SELECT ON TABLE TEST_DB.PUBLIC.T TO DATABASE ROLE TEST_DB.BUILDER
GRANT SELECT ON TABLE t TO DATABASE ROLE builder;
SELECT n FROM v;
--> 1
GRANT USAGE ON DATABASE test_db TO ROLE builder;
GRANT USAGE ON SCHEMA public TO ROLE builder;
USE ROLE builder;
DROP VIEW v;
--! does not exist or not authorized

-- case: a cloned database's grants go to its own database roles
-- source: https://docs.snowflake.com/en/user-guide/object-clone
CREATE DATABASE ROLE reader;
CREATE TABLE t AS SELECT 1 AS n;
GRANT USAGE ON SCHEMA public TO DATABASE ROLE reader;
GRANT SELECT ON TABLE t TO DATABASE ROLE reader;
CREATE ROLE r;
GRANT USAGE ON WAREHOUSE wh TO ROLE r;
CREATE DATABASE twin CLONE test_db;
GRANT DATABASE ROLE twin.reader TO ROLE r;
USE ROLE r;
SELECT n FROM twin.public.t;
--> 1
SELECT n FROM test_db.public.t;
--! Database 'TEST_DB' does not exist or not authorized

-- case: a role that is replaced or dropped leaves its objects to the role that did it
-- source: https://docs.snowflake.com/en/sql-reference/sql/drop-role
CREATE ROLE r;
CREATE TABLE t (n INT);
GRANT OWNERSHIP ON TABLE t TO ROLE r;
ALTER ROLE r RENAME TO q;
SHOW TABLES ->> SELECT "owner" FROM $1;
--> Q
CREATE OR REPLACE ROLE q;
SHOW TABLES ->> SELECT "owner" FROM $1;
--> ACCOUNTADMIN
CREATE OR REPLACE ROLE sysadmin;
--! system role
REVOKE ROLE sysadmin FROM ROLE accountadmin;
--! system role

-- case: a role that is revoked from a user stops serving the user's open session
CREATE ROLE r;
CREATE USER ada DEFAULT_ROLE = r DEFAULT_WAREHOUSE = wh DEFAULT_NAMESPACE = snowpond.sales;
CREATE SCHEMA snowpond.sales;
CREATE TABLE t AS SELECT 1 AS n;
GRANT ROLE r TO USER ada;
GRANT USAGE ON DATABASE snowpond TO ROLE r;
GRANT USAGE ON SCHEMA sales TO ROLE r;
GRANT USAGE ON WAREHOUSE wh TO ROLE r;
GRANT SELECT ON TABLE t TO ROLE r;
-- on: b as ada
SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE(), CURRENT_SCHEMA(), n FROM t;
--> R | WH | SALES | 1
ALTER USER ada SET DEFAULT_WAREHOUSE = compute_wh;
ALTER USER ada SET DISABLED = TRUE;
--! Insufficient privileges
USE ROLE never_made;
--! not assigned
-- on: a
REVOKE ROLE r FROM USER ada;
-- on: b
SELECT n FROM t;
--! GRANT ROLE R TO USER ADA

-- case: a privilege granted to a user counts only with all secondary roles
-- source: https://docs.snowflake.com/en/sql-reference/sql/grant-privilege-user
CREATE USER ada;
GRANT USAGE ON DATABASE test_db TO USER ada;
GRANT CREATE SCHEMA ON DATABASE test_db TO USER ada;
--! cannot be granted to a user
-- on: b as ada
USE DATABASE test_db;
USE SECONDARY ROLES NONE;
USE DATABASE test_db;
--! does not exist or not authorized

-- case: some kinds cannot be granted on in bulk
-- source: https://docs.snowflake.com/en/sql-reference/sql/grant-privilege
CREATE ROLE r;
GRANT MONITOR ON ALL PIPES IN SCHEMA public TO ROLE r;
--! Bulk grant on objects of type PIPE is restricted
GRANT APPLY ON ALL TAGS IN DATABASE test_db TO ROLE r;
--! Bulk grant on objects of type TAG is restricted
GRANT APPLY ON FUTURE ROW ACCESS POLICIES IN SCHEMA public TO ROLE r;
--! Future grant on objects of type ROW ACCESS POLICY is restricted
GRANT MONITOR ON FUTURE PIPES IN SCHEMA public TO ROLE r;
REVOKE APPLY ON FUTURE TAGS IN SCHEMA public FROM ROLE r;
