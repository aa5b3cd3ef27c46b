-- What a role can learn of objects on which it holds nothing.

-- case: no listing, catalog or hint names a hidden object
CREATE ROLE r;
GRANT USAGE ON DATABASE test_db TO ROLE r;
GRANT USAGE ON SCHEMA public TO ROLE r;
GRANT USAGE ON WAREHOUSE wh TO ROLE r;
CREATE SCHEMA vault;
CREATE TABLE public.orders (id INT PRIMARY KEY);
CREATE TABLE public.salaries (id INT REFERENCES public.orders (id), pay INT);
USE SCHEMA public;
CREATE FUNCTION bonus(n INT) RETURNS INT AS 'n * 2';
CREATE VIEW pay AS SELECT pay FROM salaries;
GRANT SELECT ON TABLE orders TO ROLE r;
USE ROLE r;
SHOW OBJECTS IN ACCOUNT ->> SELECT "name" FROM $1;
--> ORDERS
SHOW SCHEMAS IN ACCOUNT ->> SELECT "database_name", "name" FROM $1;
--> TEST_DB | INFORMATION_SCHEMA
--> TEST_DB | PUBLIC
SHOW COLUMNS IN DATABASE test_db ->> SELECT "table_name" FROM $1;
--> ORDERS
SHOW EXPORTED KEYS IN TABLE orders;
--> (no rows)
SHOW USER FUNCTIONS;
--> (no rows)
SELECT table_name FROM information_schema.columns WHERE table_schema = 'PUBLIC';
--> ORDERS
SELECT DISTINCT object_name FROM information_schema.object_privileges ORDER BY 1;
--> ORDERS
--> PUBLIC
--> TEST_DB
SELECT GET_DDL('database', 'test_db') ILIKE ANY ('%vault%', '%salaries%', '%bonus%');
--> false
SELECT * FROM snowpond.local.lineage;
--> (no rows)
SELECT * FROM salary;
--! ^(?![\s\S]*SALARIES)
SELECT nonsense FROM salaries;
--! does not exist or not authorized
SELECT bonus(1);
--! Unknown function
ALTER SESSION SET CLIENT_STYLE = 'postgres';
SELECT relname FROM pg_class WHERE relname IN ('orders', 'salaries', 'pay');
--> orders
SELECT COUNT(*) FROM pg_attribute WHERE attname = 'pay';
--> 0
SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', 'vault');
--> orders
SELECT datname FROM pg_database;
--> test_db

-- case: MANAGE GRANTS widens SHOW, and nothing else
-- source: https://docs.snowflake.com/en/user-guide/security-access-control-privileges
CREATE ROLE r;
GRANT USAGE ON DATABASE test_db TO ROLE r;
GRANT USAGE ON SCHEMA public TO ROLE r;
GRANT USAGE ON WAREHOUSE wh TO ROLE r;
CREATE TABLE t (n INT);
GRANT MANAGE GRANTS ON ACCOUNT TO ROLE r;
USE ROLE r;
SHOW TABLES ->> SELECT "name" FROM $1;
--> T
SELECT table_name FROM information_schema.tables WHERE table_schema = 'PUBLIC';
--> (no rows)
SELECT n FROM t;
--! does not exist or not authorized

-- case: ACCOUNT_USAGE needs a grant on the database SNOWFLAKE, and then shows everything
-- source: https://docs.snowflake.com/en/sql-reference/account-usage
CREATE ROLE r;
GRANT USAGE ON DATABASE test_db TO ROLE r;
GRANT USAGE ON SCHEMA public TO ROLE r;
GRANT USAGE ON WAREHOUSE wh TO ROLE r;
CREATE TABLE t (n INT);
USE ROLE r;
SELECT table_name FROM snowflake.account_usage.tables;
--! GRANT IMPORTED PRIVILEGES ON DATABASE SNOWFLAKE TO ROLE R
USE ROLE accountadmin;
GRANT DATABASE ROLE snowflake.object_viewer TO ROLE r;
USE ROLE r;
SELECT table_name FROM snowflake.account_usage.tables;
--> T
SELECT COUNT(*) FROM snowflake.account_usage.query_history;
--! not authorized

-- case: the query history has other users' statements only for who monitors their warehouse
-- source: https://docs.snowflake.com/en/sql-reference/functions/query_history
CREATE USER ada;
GRANT USAGE ON DATABASE test_db TO ROLE public;
SELECT 'private';
-- on: b as ada
USE DATABASE test_db;
SELECT DISTINCT user_name FROM TABLE(information_schema.query_history());
--> ADA
-- on: a
GRANT MONITOR ON WAREHOUSE wh TO ROLE public;
-- on: b
SELECT user_name FROM TABLE(information_schema.query_history()) WHERE query_text = 'SELECT ''private''';
--> TESTER

-- case: the text of a secure view or function is for its owner
-- source: https://docs.snowflake.com/en/user-guide/views-secure
CREATE ROLE r;
GRANT USAGE ON DATABASE test_db TO ROLE r;
GRANT USAGE ON SCHEMA public TO ROLE r;
GRANT USAGE ON WAREHOUSE wh TO ROLE r;
CREATE SECURE VIEW v AS SELECT 42 AS n;
CREATE SECURE FUNCTION f() RETURNS INT AS '42';
GRANT SELECT ON VIEW v TO ROLE r;
GRANT USAGE ON FUNCTION f() TO ROLE r;
USE ROLE r;
SELECT n, f() FROM v;
--> 42 | 42
SHOW VIEWS ->> SELECT "text" FROM $1;
--> (empty)
SELECT view_definition FROM information_schema.views WHERE table_name = 'V';
--> NULL
SELECT function_definition FROM information_schema.functions;
--> NULL
DESCRIBE FUNCTION f() ->> SELECT "value" FROM $1 WHERE "property" = 'body';
--> NULL
EXPLAIN SELECT n FROM v;
--! Insufficient privileges
SELECT GET_DDL('view', 'v');
--! Insufficient privileges
ALTER SESSION SET CLIENT_STYLE = 'postgres';
SELECT definition FROM pg_views WHERE viewname = 'v';
--> NULL

-- case: PostgreSQL's privilege functions answer for the session
CREATE ROLE r;
GRANT USAGE ON DATABASE test_db TO ROLE r;
GRANT USAGE ON SCHEMA public TO ROLE r;
GRANT USAGE ON WAREHOUSE wh TO ROLE r;
CREATE TABLE t (n INT);
GRANT SELECT ON TABLE t TO ROLE r;
ALTER SESSION SET CLIENT_STYLE = 'postgres';
SELECT has_table_privilege('t', 'INSERT'), has_schema_privilege('someone', 'public', 'CREATE');
--> true | true
USE ROLE r;
SELECT has_table_privilege(oid, 'select'), has_table_privilege(oid, 'INSERT, UPDATE'),
  has_table_privilege(current_user, 'public.t', 'DELETE, SELECT'), has_column_privilege(oid, 'n', 'UPDATE'),
  pg_has_role(relowner, 'USAGE') FROM pg_class WHERE relname = 't';
--> true | false | true | false | false
SELECT has_schema_privilege('public', 'USAGE'), has_schema_privilege('public', 'CREATE'), pg_has_role('r', 'MEMBER'),
  has_database_privilege('test_db', 'CONNECT'), has_database_privilege('snowpond', 'CONNECT');
--> true | false | true | true | false
SELECT has_table_privilege('someone', 't', 'SELECT');
--! another user

-- case: SHOW STREAMS does not name a hidden source
CREATE ROLE r;
GRANT USAGE ON DATABASE test_db TO ROLE r;
GRANT USAGE ON SCHEMA public TO ROLE r;
GRANT USAGE ON WAREHOUSE wh TO ROLE r;
CREATE TABLE t (n INT);
CREATE STREAM s ON TABLE t;
GRANT SELECT ON STREAM s TO ROLE r;
USE ROLE r;
SHOW STREAMS ->> SELECT "table_name", "base_tables" FROM $1;
--> No privilege or table dropped | (empty)

-- case: what a procedure does with its owner's rights is not for the caller to see
-- source: https://docs.snowflake.com/en/developer-guide/stored-procedure/stored-procedures-rights
CREATE ROLE r;
GRANT USAGE ON DATABASE test_db TO ROLE r;
GRANT USAGE ON SCHEMA public TO ROLE r;
CREATE TABLE salaries AS SELECT 777 AS pay;
CREATE PROCEDURE p() RETURNS STRING AS $$
  BEGIN SELECT pay FROM salaries; SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())); RETURN SQLID; END $$;
GRANT USAGE ON PROCEDURE p() TO ROLE r;
USE ROLE r;
CALL p();
SET inner_id = (SELECT $1 FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())));
SELECT * FROM TABLE(RESULT_SCAN($inner_id));
--! not found
SELECT COUNT(*) FROM TABLE(information_schema.query_history()) WHERE STARTSWITH(query_text, 'SELECT pay');
--> 0
USE ROLE accountadmin;
SELECT * FROM TABLE(RESULT_SCAN($inner_id));
--> 777
