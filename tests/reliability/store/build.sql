-- Makes every kind of object and of history. `check.sql` says what a later release must find.

CREATE DATABASE shop COMMENT = 'kept';
CREATE TRANSIENT SCHEMA "Back Room";
USE SCHEMA shop.public;
ALTER ACCOUNT SET WEEK_START = 7;

CREATE WAREHOUSE big WAREHOUSE_SIZE = LARGE AUTO_SUSPEND = 90;
CREATE RESOURCE MONITOR cap WITH CREDIT_QUOTA = 10;
CREATE ROLE clerk;
CREATE DATABASE ROLE reader;
CREATE USER ada DEFAULT_ROLE = clerk;
CREATE TAG tier ALLOWED_VALUES 'gold', 'tin';
CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE;
CALL SYSTEM$SEND_EMAIL('mail', 'ada@example.com', 'Hello', 'There');

CREATE TABLE every_type AS SELECT
  1::INT AS small, 12345678901234567890123456789::INT AS wide, 1.25::NUMBER(9, 2) AS price, 0.5::FLOAT AS ratio,
  'É'::VARCHAR(5) COLLATE 'en-ci' AS word, 'CAFE'::BINARY AS bytes, TRUE AS flag, '9999-12-31'::DATE AS day,
  '01:02:03.456789'::TIME AS hour, '2030-01-07 01:02:03'::TIMESTAMP_NTZ AS ntz,
  '2030-01-07 01:02:03 +0000'::TIMESTAMP_LTZ AS ltz, '2030-01-07 01:02:03 +0530'::TIMESTAMP_TZ AS tz,
  [1234567890123456.78, 1e0::FLOAT, NULL, 'CAFE'::BINARY, '2030-01-07'::DATE, '01:02:03'::TIME, ntz, ltz, tz] AS tagged,
  {'a': PARSE_JSON('null')} AS fields, 'text'::VARIANT AS anything;

CREATE SEQUENCE tickets START = 100 ORDER;
CREATE TABLE orders (
  id INT IDENTITY ORDER PRIMARY KEY, ticket INT DEFAULT tickets.NEXTVAL, item VARCHAR NOT NULL, gone INT,
  amount INT CHECK (amount > 0)
) WITH TAG (tier = 'gold');
GRANT SELECT ON TABLE orders TO ROLE clerk;
CREATE INDEX by_item ON orders (item);
INSERT INTO orders (item, amount) VALUES ('tea', 1), ('jam', 2), ('tea', 3);
ALTER TABLE orders DROP COLUMN gone;
ALTER TABLE orders ADD COLUMN note VARCHAR DEFAULT 'none';
CREATE TABLE twin CLONE orders;
CREATE TABLE dropped AS SELECT 7 AS n;
DROP TABLE dropped;

CREATE VIEW teas AS SELECT amount FROM orders WHERE item = 'tea';
CREATE STREAM order_changes ON TABLE orders;
CREATE STREAM tea_changes ON VIEW teas;
CREATE DYNAMIC TABLE totals TARGET_LAG = '1 minute' WAREHOUSE = big REFRESH_MODE = INCREMENTAL AS
  SELECT item, SUM(amount) AS total FROM orders GROUP BY item;

CREATE FUNCTION twice(x INT DEFAULT 4) RETURNS INT AS 'x * 2';
CREATE PROCEDURE greet(name VARCHAR) RETURNS VARCHAR AS $$ BEGIN RETURN 'Hello, ' || name; END $$;

CREATE TABLE beats (source VARCHAR);
CREATE TASK beat WAREHOUSE = big SCHEDULE = 'USING CRON */5 * * * * UTC' AS INSERT INTO beats VALUES ('beat');
CREATE TASK echo AFTER beat AS INSERT INTO beats VALUES ('echo');
SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('beat');

CREATE FILE FORMAT bars TYPE = CSV FIELD_DELIMITER = '|' COMPRESSION = NONE;
CREATE STAGE shelf FILE_FORMAT = bars DIRECTORY = (ENABLE = TRUE);
CREATE STREAM arrivals ON STAGE shelf;
COPY INTO @shelf/one.csv FROM (SELECT 1, 'a') SINGLE = TRUE;
ALTER STAGE shelf REFRESH;
CREATE TABLE copied (n INT, s VARCHAR);
CREATE TABLE piped LIKE copied;
COPY INTO copied FROM @shelf;
CREATE PIPE feed AS COPY INTO piped FROM @shelf;
ALTER PIPE feed REFRESH;

CREATE STAGE code FILE_FORMAT = (TYPE = CSV COMPRESSION = NONE FIELD_DELIMITER = NONE);
COPY INTO @code/dbt_project.yml FROM (SELECT '{name: shop, profile: shop}') SINGLE = TRUE;
COPY INTO @code/profiles.yml FROM (
  SELECT '{shop: {target: dev, outputs: {dev: {type: snowflake, database: shop, schema: public, role: clerk, warehouse: big}}}}'
) SINGLE = TRUE;
CREATE DBT PROJECT models FROM '@code' AUTO_COMPILE = FALSE;

CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> 'hidden';
CREATE ROW ACCESS POLICY small AS (n INT) RETURNS BOOLEAN -> n < 10;
CREATE TABLE guarded (n INT, word STRING MASKING POLICY hush) WITH ROW ACCESS POLICY small ON (n)
  AS SELECT * FROM VALUES (1, 'a'), (11, 'b');
CREATE DATA METRIC FUNCTION largest(t TABLE(n INT)) RETURNS NUMBER AS 'SELECT MAX(n) FROM t';
ALTER TABLE guarded SET DATA_METRIC_SCHEDULE = '5 MINUTE';
ALTER TABLE guarded ADD DATA METRIC FUNCTION largest ON (n) EXPECTATION small (VALUE < 10);

SELECT SYSTEM$ADVANCE_CLOCK('5 minutes');
UPDATE orders SET amount = 10 WHERE amount = 1;
DELETE FROM orders WHERE item = 'jam';
