-- case: the sample database has TPC-H, and is read-only
-- source: https://docs.snowflake.com/en/user-guide/sample-data-tpch
SELECT COUNT(*), MIN(n_name) FROM snowflake_sample_data.tpch_sf1.nation;
--> 25 | ALGERIA
SHOW TABLES LIKE 'lineitem' IN SCHEMA snowflake_sample_data.tpch_sf1 ->> SELECT "rows" FROM $1;
--> 6001215
CREATE DYNAMIC TABLE regions TARGET_LAG = '1 hour' WAREHOUSE = wh AS SELECT * FROM snowflake_sample_data.tpch_sf1.region;
SELECT COUNT(*) FROM regions;
--> 5
DELETE FROM snowflake_sample_data.tpch_sf1.region;
--! read-only
DROP TABLE snowflake_sample_data.tpch_sf1.region;
--! read-only
CREATE TABLE snowflake_sample_data.tpch_sf1.mine (n INT);
--! read-only
CREATE TABLE twin CLONE snowflake_sample_data.tpch_sf1.supplier;
--! Cannot clone
GRANT IMPORTED PRIVILEGES ON DATABASE snowflake_sample_data TO ROLE sysadmin;
GRANT USAGE ON WAREHOUSE wh TO ROLE sysadmin;
USE ROLE sysadmin;
SELECT s_acctbal FROM snowflake_sample_data.tpch_sf1.supplier WHERE s_suppkey = 1;
--> 5755.94

-- case: a database of one's own may have the sample's name
CREATE DATABASE snowflake_sample_data;
SELECT * FROM snowflake_sample_data.tpch_sf1.nation;
--! does not exist
