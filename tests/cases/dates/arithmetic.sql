-- Adding to dates and times, distances between them, and the starts and ends of periods.

-- case: the aliases of DATEADD and DATEDIFF take dates, times and timestamps
SELECT TIMEADD(hour, 3, TO_TIME('22:30:00')), TIMESTAMPADD(year, -2, '2022-05-08'::DATE), DATEADD(day, 1, '2024-02-28');
--> 01:30:00 | 2020-05-08 | 2024-02-29 00:00:00
SELECT TIMEDIFF(minute, '10:00:59'::TIME, '11:00:00'::TIME), TIMESTAMPDIFF(quarter, '2023-12-31'::DATE, '2024-01-01');
--> 60 | 1
SELECT DATEADD(day, 1, '10:00'::TIME);
--! DAY.*not a valid date/time component.*TIME
SELECT DATEADD(fortnight, 1, CURRENT_DATE);
--! fortnight
SELECT DATEDIFF(hour, '10:00'::TIME, CURRENT_DATE);
--! invalid argument types

-- case: a count is rounded, may be text, and may be NULL
CREATE TABLE t AS SELECT '2024-01-01'::DATE AS d, 1.5 AS n, '3' AS s, NULL::INT AS z, PARSE_JSON('4') AS v;
SELECT DATEADD(day, n, d), DATEADD(day, s, d), DATEADD(day, z, d), DATEADD(day, v, d), DATEADD(day, 1, NULL), 2 + d FROM t;
--> 2024-01-03 | 2024-01-04 | NULL | 2024-01-05 | NULL | 2024-01-03

-- case: a date part may come from a variable
SET part = 'month';
SELECT DATEADD($part, 1, '2024-01-31'::DATE), DATE_TRUNC($part, '2024-01-31'::DATE);
--> 2024-02-29 | 2024-01-01

-- case: parts of a second
-- source: https://docs.snowflake.com/en/sql-reference/functions/datediff
SELECT DATEDIFF(milliseconds, '2024-02-20 21:18:41.0000', '2024-02-20 21:18:42.1239'),
    DATEDIFF(ns, '2000-01-01'::DATE, '2400-01-01'::DATE), DATEADD(ns, 1500, '2024-01-01'::DATE), DATEADD(ms, -1, '2024-01-01'::DATE);
--> 1123 | 12622780800000000000 | 2024-01-01 00:00:00.000001 | 2023-12-31 23:59:59.999

-- case: ADD_MONTHS keeps the time of day and the end of the month
SELECT ADD_MONTHS('2016-02-29 10:00'::TIMESTAMP, 1), ADD_MONTHS('2016-05-31'::DATE, -1), ADD_MONTHS('2016-01-30'::DATE, 1),
    ADD_MONTHS('2024-04-30 23:00 -07:00'::TIMESTAMP_TZ, 1);
--> 2016-03-31 10:00:00 | 2016-04-30 | 2016-02-29 | 2024-05-31 23:00:00-07

-- case: MONTHS_BETWEEN counts a month as 31 days
-- source: https://docs.snowflake.com/en/sql-reference/functions/months_between
SELECT MONTHS_BETWEEN('2019-03-01'::DATE, '2019-02-15'::DATE), MONTHS_BETWEEN('2019-03-01 02:00'::TIMESTAMP, '2019-02-15 01:00'::TIMESTAMP),
    MONTHS_BETWEEN('2019-03-30'::DATE, '2019-02-28'::DATE), MONTHS_BETWEEN('2019-02-28 13:00'::TIMESTAMP, '2019-03-31'::DATE);
--> 0.548387 | 0.549731 | 1.064516 | -1

-- case: the terms of an INTERVAL are applied in order
-- source: https://docs.snowflake.com/en/sql-reference/data-types-datetime
SELECT d + INTERVAL '1 day, 1 year', d + INTERVAL '1 year, 1 day', d - INTERVAL '2 y, 3 month', INTERVAL '2' + d
  FROM (SELECT '2019-02-28'::DATE AS d);
--> 2020-03-01 | 2020-02-29 | 2016-11-28 | 2019-02-28 00:00:02
SELECT TO_TIME('04:15:29') + INTERVAL '3 hours, 18 minutes', '2024-01-01'::DATE + INTERVAL '-1 week' + INTERVAL '1 q';
--> 07:33:29 | 2024-03-25
SELECT CURRENT_DATE + INTERVAL 'a while';
--! INTERVAL

-- case: interval literals with qualifiers
-- source: https://docs.snowflake.com/en/sql-reference/data-types-datetime
SELECT d + INTERVAL '1-1' YEAR TO MONTH, d + INTERVAL '-1-1' YEAR TO MONTH, d + INTERVAL '3' MONTH, d + INTERVAL '3' DAYS, d + INTERVAL '3 days'
  FROM (SELECT '2024-01-01'::DATE AS d);
--> 2025-02-01 | 2022-12-01 | 2024-04-01 | 2024-01-04 00:00:00 | 2024-01-04
SELECT TO_TIMESTAMP('2024-01-01 08:08:08.99') + INTERVAL '1 01:01:01.7878' DAY TO SECOND;
--> 2024-01-02 09:09:10.7778

-- case: interval constants as values are refused by name
SELECT INTERVAL '1 day';
--! INTERVAL.*not supported
SELECT CURRENT_TIMESTAMP + 1;
--! invalid argument types

-- case: DATE_TRUNC and TRUNC of each type
SELECT DATE_TRUNC(minute, '10:20:30.5'::TIME), DATE_TRUNC(hour, '2024-05-06'::DATE), DATE_TRUNC(ms, '1960-01-01 00:00:00.123456'::TIMESTAMP),
    TRUNC('2024-05-06'::DATE, 'year'), TRUNCATE('2024-05-06 10:20'::TIMESTAMP, 'day'), DATE_TRUNC(yearofweekiso, '2021-01-02'::DATE);
--> 10:20:00 | 2024-05-06 | 1960-01-01 00:00:00.123 | 2024-01-01 | 2024-05-06 00:00:00 | 2019-12-30
SELECT DATE_TRUNC(hour, ts), DATE_TRUNC(month, ts) FROM (SELECT '2024-05-01 00:20 +05:30'::TIMESTAMP_TZ AS ts);
--> 2024-05-01 00:00:00+05:30 | 2024-05-01 00:00:00+05:30

-- case: LAST_DAY gives a DATE
SELECT LAST_DAY('2024-02-06 10:00'::TIMESTAMP), LAST_DAY('2020-06-01'::DATE, yearofweekiso), LAST_DAY('2024-02-06'::DATE, week_iso);
--> 2024-02-29 | 2021-01-03 | 2024-02-11

-- case: NEXT_DAY and PREVIOUS_DAY never give the same day and read two letters
SELECT NEXT_DAY(d, 'Friday'), NEXT_DAY(d, ' tu'), PREVIOUS_DAY(d, 'FR'), PREVIOUS_DAY(d, 'tuesday'), NEXT_DAY(d, NULL)
  FROM (SELECT '2025-05-06'::DATE AS d);
--> 2025-05-09 | 2025-05-13 | 2025-05-02 | 2025-04-29 | NULL
SELECT NEXT_DAY(CURRENT_DATE, 'x');
--! day of the week 'x'

-- case: TIME_SLICE counts from 1970
-- source: https://docs.snowflake.com/en/sql-reference/functions/time_slice
SELECT TIME_SLICE('2019-02-28'::DATE, 4, 'MONTH', 'end'), TIME_SLICE('2018-07-31'::DATE, 2, 'WEEK'), TIME_SLICE('1969-06-01'::DATE, 15, 'YEAR'),
    TIME_SLICE('2019-02-28T12:34:56.789'::TIMESTAMP_NTZ, 8, 'HOUR');
--> 2019-05-01 | 2018-07-23 | 1955-01-01 | 2019-02-28 08:00:00
SELECT TIME_SLICE(CURRENT_TIMESTAMP, 1, 'DAY');
--! invalid argument types
SELECT TIME_SLICE(CURRENT_DATE, 0, 'DAY');
--! length

-- case: dates and times from parts carry over
SELECT DATEFROMPARTS(2004, -1, -1), TIME_FROM_PARTS(0, 100, 0), TIMEFROMPARTS(25, 0, -1, 500000000), DATE_FROM_PARTS(2024, NULL, 1);
--> 2003-10-30 | 01:40:00 | 00:59:59.5 | NULL
SELECT TIMESTAMP_FROM_PARTS(2013, 4, 5, 12, 0, -3600), TIMESTAMPFROMPARTS('2013-04-05'::DATE, '12:00'::TIME),
    TIMESTAMP_NTZ_FROM_PARTS(2013, 4, 5, 12, 0, 0, 987654321), TIMESTAMPNTZFROMPARTS(2013, 13, 1, 24, 0, 0);
--> 2013-04-05 11:00:00 | 2013-04-05 12:00:00 | 2013-04-05 12:00:00.987654 | 2014-01-02 00:00:00
ALTER SESSION SET TIMEZONE = 'America/New_York';
SELECT TIMESTAMP_LTZ_FROM_PARTS(2013, 4, 5, 12, 0, 0), TIMESTAMPLTZFROMPARTS(2013, 1, 5, 12, 0, 0),
    TIMESTAMP_TZ_FROM_PARTS(2013, 4, 5, 12, 0, 0), TIMESTAMPTZFROMPARTS(2013, 4, 5, 12, 0, 0, 0, 'America/Los_Angeles');
--> 2013-04-05 12:00:00-04 | 2013-01-05 12:00:00-05 | 2013-04-05 12:00:00-04 | 2013-04-05 12:00:00-07
SELECT TIMESTAMP_NTZ_FROM_PARTS(2013, 4, 5, 12, 0, 0, 0, 'UTC');
--! invalid argument types

-- case: division means the same whatever stands beside it
SELECT ('2030-01-11'::DATE - '2030-01-01'::DATE) / 7 + CASE WHEN DATE_PART('dow', '2030-01-01'::DATE) <= 9 THEN 0 ELSE 1 END;
--> 1.428571
