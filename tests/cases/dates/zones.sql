-- Daylight saving time, offsets, and the type that TIMESTAMP means.

-- case: a day is a day on the wall, unless it is always 24 hours
ALTER SESSION SET TIMEZONE = 'America/Los_Angeles';
CREATE TABLE t AS SELECT '2024-03-09 12:00'::TIMESTAMP_LTZ AS ts;
SELECT DATEADD(day, 1, ts), DATEADD(hour, 24, ts), DATEDIFF(hour, ts, ts + INTERVAL '1 day'), DATEDIFF(day, ts, DATEADD(hour, 11, ts)) FROM t;
--> 2024-03-10 12:00:00-07 | 2024-03-10 13:00:00-07 | 23 | 0
ALTER SESSION SET TIMESTAMP_DAY_IS_ALWAYS_24H = TRUE;
SELECT DATEADD(day, 1, ts), DATEADD(month, 1, ts) FROM t;
--> 2024-03-10 13:00:00-07 | 2024-04-09 12:00:00-07

-- case: a TIMESTAMP_TZ keeps its offset through the seasons
-- source: https://docs.snowflake.com/en/sql-reference/data-types-datetime
ALTER SESSION SET TIMEZONE = 'America/Los_Angeles';
SELECT DATEADD(month, 6, '2024-01-01 12:00:00'::TIMESTAMP_TZ), DATEADD(month, 1, '2024-01-31 23:00 -05:00'::TIMESTAMP_TZ), DATEADD(day, 1, NULL::TIMESTAMP_TZ);
--> 2024-07-01 12:00:00-08 | 2024-02-29 23:00:00-05 | NULL

-- case: a repeated hour is the first one and a skipped hour moves on, in literals and in columns
ALTER SESSION SET TIMEZONE = 'America/New_York';
SELECT '2024-11-03 01:30:00'::TIMESTAMP_LTZ, '2024-03-10 02:30:00'::TIMESTAMP_TZ;
--> 2024-11-03 01:30:00-04 | 2024-03-10 03:30:00-04
SELECT a::TIMESTAMP_LTZ, b::TIMESTAMP_TZ FROM VALUES ('2024-11-03 01:30:00', '2024-03-10 02:30:00') AS v (a, b);
--> 2024-11-03 01:30:00-04 | 2024-03-10 03:30:00-04
SELECT DATE_TRUNC(hour, '2024-11-03 01:30:00 -05:00'::TIMESTAMP_LTZ), DATE_TRUNC(day, '2024-11-03 12:00'::TIMESTAMP_LTZ);
--> 2024-11-03 01:00:00-05 | 2024-11-03 00:00:00-04

-- case: hours are the zone's own
ALTER SESSION SET TIMEZONE = 'Asia/Kolkata';
SELECT DATEDIFF(hour, '2024-01-01 10:00'::TIMESTAMP_LTZ, '2024-01-01 10:45'::TIMESTAMP_LTZ), DATE_TRUNC(hour, '2024-01-01 10:45'::TIMESTAMP_LTZ);
--> 0 | 2024-01-01 10:00:00+05:30

-- case: CONVERT_TIMEZONE takes any kind of value, and zones from a column
-- source: https://docs.snowflake.com/en/sql-reference/functions/convert_timezone
ALTER SESSION SET TIMEZONE = 'America/Los_Angeles';
SELECT CONVERT_TIMEZONE('America/Los_Angeles', '2024-04-05 12:00:00 +02:00'), CONVERT_TIMEZONE('UTC', '2024-04-05'::DATE), CONVERT_TIMEZONE('UTC', NULL);
--> 2024-04-05 03:00:00-07 | 2024-04-05 07:00:00+00 | NULL
SELECT CONVERT_TIMEZONE(column1, 'UTC', '2024-01-01 00:00'), CONVERT_TIMEZONE(column1, '2024-01-01 00:00') FROM VALUES ('Europe/Warsaw'), (NULL);
--> 2023-12-31 23:00:00 | 2024-01-01 09:00:00+01
--> NULL | NULL
SELECT CONVERT_TIMEZONE('Mars/Olympus', CURRENT_TIMESTAMP);
--! Unknown timezone: 'Mars/Olympus'
SELECT CONVERT_TIMEZONE(column1, CURRENT_TIMESTAMP) FROM VALUES ('PDT');
--! Unknown timezone: 'PDT'
SELECT '2024-01-01 12:00'::TIMESTAMP AT TIME ZONE 'UTC', '2024-01-01 12:00'::TIMESTAMP_LTZ AT TIME ZONE 'UTC';
--> 2024-01-01 04:00:00-08 | 2024-01-01 20:00:00

-- case: values of different types compare as instants
ALTER SESSION SET TIMEZONE = 'Europe/Berlin';
SELECT '2024-01-01 00:00'::TIMESTAMP_NTZ = '2023-12-31 23:00 Z'::TIMESTAMP_TZ, '2024-01-01'::DATE = '2023-12-31 23:00 Z'::TIMESTAMP_LTZ,
    '2024-01-01'::DATE < '2024-01-01 00:00:01'::TIMESTAMP;
--> true | true | true

-- case: equal instants are one group, and sort by instant
CREATE TABLE t (ts TIMESTAMP_TZ);
INSERT INTO t VALUES ('2024-01-01 01:00 +01:00'), ('2024-01-01 00:00 +00:00'), ('2024-01-01 05:00 +09:00'), (NULL);
SELECT COUNT(DISTINCT ts), MIN(ts), COUNT(ts) FROM t;
--> 2 | 2024-01-01 05:00:00+09 | 3
SELECT COUNT(*) FROM t GROUP BY ts ORDER BY ts;
--> 1
--> 2
--> 1

-- case: TIMESTAMP_TYPE_MAPPING says what TIMESTAMP is
ALTER SESSION SET TIMESTAMP_TYPE_MAPPING = TIMESTAMP_TZ;
SELECT '2024-01-01 10:00 +02:00'::TIMESTAMP, TO_TIMESTAMP('2024-01-01 10:00 +02:00'), TIMESTAMP_FROM_PARTS(2024, 1, 1, 10, 0, 0), '2024-01-01 10:00 +02:00'::DATETIME;
--> 2024-01-01 10:00:00+02 | 2024-01-01 10:00:00+02 | 2024-01-01 10:00:00+00 | 2024-01-01 10:00:00
SELECT '2024-01-01 10:00 +02:00'::TIMESTAMP WITHOUT TIME ZONE;
--> 2024-01-01 10:00:00
CREATE TABLE t (ts TIMESTAMP);
INSERT INTO t VALUES ('2024-01-01 10:00 +02:00');
SELECT ts FROM t;
--> 2024-01-01 10:00:00+02

-- case: the ends of the calendar can be written in any zone
ALTER SESSION SET TIMEZONE = 'America/Los_Angeles';
CREATE TABLE versions (valid_to TIMESTAMP_LTZ, with_offset TIMESTAMP_TZ);
INSERT INTO versions VALUES ('9999-12-31 23:59:59', '9999-12-31 23:59:59.5 -03:00');
SELECT valid_to::VARCHAR, with_offset::VARCHAR FROM versions WHERE valid_to = '9999-12-31 23:59:59';
--> 9999-12-31 23:59:59.000 -0800 | 9999-12-31 23:59:59.500 -0300
SELECT TRY_TO_TIMESTAMP_TZ('0001-01-01 00:00 +09:00')::VARCHAR;
--> 0001-01-01 00:00:00.000 +0900

-- case: CONVERT_TIMEZONE with a source zone refuses a TIMESTAMP_TZ
-- source: https://docs.snowflake.com/en/sql-reference/functions/convert_timezone
SELECT CONVERT_TIMEZONE('Europe/Oslo', 'Asia/Tokyo', '2031-02-03 08:00:00 -05:00'::TIMESTAMP_TZ);
--! invalid argument types
