-- The parts of a date or time, and the parameters that govern weeks.

-- case: each part has a function
SELECT YEAR(ts), QUARTER(ts), MONTH(ts), DAY(ts), HOUR(ts), MINUTE(ts), SECOND(ts), DATE_PART(nanosecond, ts), EXTRACT(doy, ts), DATE_PART(year FROM ts)
  FROM (SELECT '2025-04-11T23:39:20.123-07:00'::TIMESTAMP AS ts);
--> 2025 | 2 | 4 | 11 | 23 | 39 | 20 | 123000000 | 101 | 2025
SELECT HOUR('10:20:30'::TIME), HOUR('2024-01-01'::DATE), YEAR(NULL), DAYNAME(NULL), MONTHNAME('2024-12-01 10:00'::TIMESTAMP);
--> 10 | 0 | NULL | NULL | Dec
SELECT YEAR('10:20:30'::TIME);
--! invalid argument types
SELECT DATE_PART(millisecond, CURRENT_TIMESTAMP);
--! millisecond

-- case: epochs round down, and a DATE has only seconds
-- source: https://docs.snowflake.com/en/sql-reference/functions/date_part
SELECT DATE_PART(epoch, '2024-01-18'::DATE), DATE_PART(epoch_second, ts), DATE_PART(epoch_microsecond, ts), DATE_PART(epoch_nanosecond, ts)
  FROM (SELECT '1969-12-31 23:59:59.5'::TIMESTAMP AS ts);
--> 1705536000 | -1 | -500000 | -500000000
SELECT DATE_PART(epoch_millisecond, CURRENT_DATE);
--! EPOCH_MILLISECOND

-- case: the parts of an offset have its sign
SELECT DATE_PART(tzh, ts), DATE_PART(timezone_minute, ts) FROM (SELECT '2024-01-01 00:00 -03:30'::TIMESTAMP_TZ AS ts);
--> -3 | -30
SELECT DATE_PART(tzh, '2024-01-01'::TIMESTAMP_NTZ);
--! TIMEZONE_HOUR

-- case: WEEK_OF_YEAR_POLICY decides where the first days of January belong
-- source: https://docs.snowflake.com/en/sql-reference/functions/year
CREATE VIEW v AS SELECT WEEK(d) a, WEEKOFYEAR(d) b, YEAROFWEEK(d) c, WEEKISO(d) e, YEAROFWEEKISO(d) f FROM (SELECT '2016-01-02'::DATE AS d);
SELECT * FROM v;
--> 53 | 53 | 2015 | 53 | 2015
ALTER SESSION SET WEEK_OF_YEAR_POLICY = 1;
SELECT * FROM v;
--> 1 | 1 | 2016 | 53 | 2015
SELECT WEEK('2017-01-01'::DATE), WEEK('2017-01-02'::DATE), WEEK('2017-12-31'::DATE);
--> 1 | 2 | 53

-- case: WEEK_START moves the weeks but not the ISO ones
-- source: https://docs.snowflake.com/en/sql-reference/functions-date-time
ALTER SESSION SET WEEK_START = 3;
SELECT DAYOFWEEK(d), DAYOFWEEKISO(d), DATE_TRUNC(week, d), LAST_DAY(d, week), DATEDIFF(week, '2017-01-01', d), WEEK(d), YEAROFWEEK(d), DATE_TRUNC(weekiso, d)
  FROM (SELECT column1::DATE AS d FROM VALUES ('2017-01-03'), ('2017-01-04')) ORDER BY d;
--> 7 | 2 | 2016-12-28 | 2017-01-03 | 0 | 53 | 2016 | 2017-01-02
--> 1 | 3 | 2017-01-04 | 2017-01-10 | 1 | 1 | 2017 | 2017-01-02
ALTER SESSION SET WEEK_START = 8;
--! WEEK_START

-- case: the current time is the clock's, in the session's zone
-- server: --clock 2030-01-07T23:30:15.250Z
ALTER SESSION SET TIMEZONE = 'Asia/Tokyo';
SELECT CURRENT_DATE, CURRENT_DATE(), CURRENT_TIME, CURRENT_TIME(0), LOCALTIME(), SYSDATE();
--> 2030-01-08 | 2030-01-08 | 08:30:15.25 | 08:30:15 | 08:30:15.25 | 2030-01-07 23:30:15.25
SELECT CURRENT_TIMESTAMP(1), LOCALTIMESTAMP, LOCALTIMESTAMP() = GETDATE(), SYSTIMESTAMP() = NOW();
--> 2030-01-08 08:30:15.2+09 | 2030-01-08 08:30:15.25+09 | true | true
SELECT CURRENT_TIMESTAMP(10);
--! 10
