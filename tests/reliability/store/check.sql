-- What a store that `build.sql` made must hold, in the format of `tests/cases`.
-- server: --data {dir}/store --clock 2030-01-07T00:00:00Z

-- case: everything is there, and goes on working
USE SCHEMA shop.public;
SELECT CURRENT_TIMESTAMP()::TIMESTAMP_NTZ::VARCHAR, DATE_TRUNC(week, '2030-01-08'::DATE);
--> 2030-01-07 00:05:00.000 | 2030-01-06
SELECT schema_name, is_transient FROM information_schema.schemata WHERE schema_name LIKE 'B%';
--> Back Room | YES
SHOW WAREHOUSES LIKE 'big' ->> SELECT "size", "auto_suspend" FROM $1;
--> Large | 90
SHOW RESOURCE MONITORS ->> SELECT "name", "credit_quota"::INT FROM $1;
--> CAP | 10
SHOW USERS LIKE 'ada' ->> SELECT "default_role" FROM $1;
--> CLERK
SHOW DATABASE ROLES IN DATABASE shop ->> SELECT "name" FROM $1;
--> READER
SHOW GRANTS TO ROLE clerk ->> SELECT "privilege", "name" FROM $1;
--> SELECT | SHOP.PUBLIC.ORDERS
SELECT SYSTEM$GET_TAG('tier', 'orders', 'table');
--> gold
SELECT indexname FROM pg_catalog.pg_indexes WHERE indexname = 'by_item' AND tablename = 'orders';
--> by_item
SELECT integration, subject FROM snowpond.local.outbox;
--> MAIL | Hello

SELECT small, wide, price, ratio, word = 'é', bytes::VARCHAR, flag, day, fields:a, anything::VARCHAR FROM every_type;
--> 1 | 12345678901234567890123456789 | 1.25 | 0.5 | true | CAFE | true | 9999-12-31 | null | text
SELECT TO_CHAR(hour, 'HH24:MI:SS.FF6'), ntz::VARCHAR, ltz = ntz, tz::VARCHAR FROM every_type;
--> 01:02:03.456789 | 2030-01-07 01:02:03.000 | true | 2030-01-07 01:02:03.000 +0530
SELECT tagged[0]::VARCHAR, ARRAY_TO_STRING(TRANSFORM(tagged, v -> NVL(TYPEOF(v), '-')), ' ') FROM every_type;
--> 1234567890123456.78 | DECIMAL DOUBLE - BINARY DATE TIME TIMESTAMP_NTZ TIMESTAMP_LTZ TIMESTAMP_TZ

SELECT * FROM twin ORDER BY id;
--> 1 | 100 | tea | 1 | none
--> 2 | 101 | jam | 2 | none
--> 3 | 102 | tea | 3 | none
SELECT SUM(amount) FROM orders AT (OFFSET => -60);
--> 6
UNDROP TABLE dropped;
SELECT n FROM dropped;
--> 7
SELECT metadata$action, metadata$isupdate, amount FROM order_changes ORDER BY amount;
--> DELETE | true | 1
--> DELETE | false | 2
--> INSERT | true | 10
SELECT metadata$action, amount FROM tea_changes ORDER BY amount;
--> DELETE | 1
--> INSERT | 10
INSERT INTO orders (item, amount) VALUES ('tea', 0);
--! CHECK
INSERT INTO orders (item, amount) VALUES ('tea', 20);
SELECT id > 3, ticket > 102, note FROM orders WHERE amount = 20;
--> true | true | none
SELECT twice(), (SELECT SUM(amount) FROM teas);
--> 8 | 33
CALL greet('Ada');
--> Hello, Ada

SELECT item, total FROM totals ORDER BY item;
--> jam | 2
--> tea | 4
SELECT name, state FROM TABLE(information_schema.task_history()) ORDER BY name, state;
--> BEAT | SCHEDULED
--> BEAT | SUCCEEDED
--> ECHO | SUCCEEDED
SELECT state FROM TABLE(information_schema.complete_task_graphs());
--> SUCCEEDED
SELECT COUNT(*) > 0 FROM snowflake.account_usage.warehouse_metering_history WHERE warehouse_name = 'BIG';
--> true
SELECT task_name FROM snowflake.account_usage.serverless_task_history;
--> ECHO
SELECT COUNT(*) FROM snowflake.account_usage.query_history WHERE query_text = 'DROP TABLE dropped';
--> 1
SELECT table_name, row_count FROM snowflake.account_usage.copy_history ORDER BY table_name;
--> COPIED | 1
--> PIPED | 1
SELECT relative_path FROM DIRECTORY(@shelf);
--> one.csv
SELECT relative_path, METADATA$ACTION FROM arrivals;
--> one.csv | INSERT
SHOW DBT PROJECTS ->> SELECT "name" FROM $1;
--> MODELS
SELECT state FROM TABLE(information_schema.alert_history()) ORDER BY scheduled_time;
--> TRIGGERED
--> SCHEDULED
DESC SECRET login ->> SELECT "username" FROM $1;
--> ci
DESC NETWORK POLICY office;
--> ALLOWED_NETWORK_RULE_LIST | SHOP.PUBLIC.HOSTS
SHOW PASSWORD POLICIES ON ACCOUNT ->> SELECT "name" FROM $1;
--> STRONG
SHOW ICEBERG TABLES ->> SELECT "name", "external_volume_name" FROM $1;
--> FLOES | LAKE
SHOW EXTERNAL TABLES ->> SELECT "name", "location" FROM $1;
--> OUTSIDE | s3://far/in/
SHOW GIT REPOSITORIES ->> SELECT "origin" FROM $1;
--> https://git.invalid/shop.git
SELECT COUNT(*) FROM snowflake_sample_data.tpch_sf1.region;
--> 5
SELECT n, word FROM guarded;
--> 1 | hidden
SELECT value, expectation_violated FROM snowflake.local.data_quality_monitoring_expectation_status;
--> 1 | false

COPY INTO @shelf/two.csv FROM (SELECT 2, 'b') SINGLE = TRUE;
COPY INTO copied FROM @shelf;
ALTER PIPE feed REFRESH;
SELECT SYSTEM$ADVANCE_CLOCK('5 minutes');
SELECT (SELECT SUM(n) FROM copied), (SELECT SUM(n) FROM piped), (SELECT COUNT(*) FROM beats);
--> 3 | 3 | 4
SELECT item, total FROM totals;
--> tea | 33
SELECT state, MIN(data_timestamp) < '2030-01-07 00:05', MAX(data_timestamp) > '2030-01-07 00:06'
  FROM TABLE(information_schema.dynamic_table_refresh_history()) GROUP BY state;
--> SUCCEEDED | true | true
