-- Reading dates and times from text, and writing them as text.

-- case: AUTO reads each documented timestamp layout
-- source: https://docs.snowflake.com/en/sql-reference/date-time-input-output
SELECT column1::TIMESTAMP_TZ FROM VALUES ('2013-04-28T20:57:01.123456789+07:00'), ('2013-04-28 20:57:01.5+07'), ('2013-04-28 20:57:01 -0730'),
    ('2013-04-28T20'), ('2013-4-8 2:57-07:00'), ('Thu, 21 Dec 2000 16:01:07 +0200'), ('Thu, 21 Dec 2000 04:01:07.25 PM'),
    ('2/18/2008 02:36:48'), ('Mon Jul 08 18:09:51 +0000 2013'), (' 17-DEC-1980 '), ('2013-04-28T20:57:01Z'), ('2020-01-01 +02'), (NULL);
--> 2013-04-28 20:57:01.123456+07
--> 2013-04-28 20:57:01.5+07
--> 2013-04-28 20:57:01-07:30
--> 2013-04-28 20:00:00+00
--> 2013-04-08 02:57:00-07
--> 2000-12-21 16:01:07+02
--> 2000-12-21 16:01:07.25+00
--> 2008-02-18 02:36:48+00
--> 2013-07-08 18:09:51+00
--> 1980-12-17 00:00:00+00
--> 2013-04-28 20:57:01+00
--> 2020-01-01 00:00:00+02
--> NULL

-- case: AUTO refuses what only other systems read
SELECT COUNT(TRY_TO_TIMESTAMP(column1)), COUNT(TRY_TO_DATE(column1)) FROM VALUES ('2019/01/02'), ('01-02-2019'), ('epoch'), ('infinity'), (''),
    ('2024-01-01 24:00:00'), ('2024-01-01 10:00:60'), ('2023-02-29'), ('13/01/2024'), ('2024-01-01 10:00:00 CET'), ('2024-01');
--> 0 | 0
SELECT column1::TIMESTAMP FROM VALUES ('2024-01-01'), ('soon');
--! Timestamp 'soon' is not recognized
SELECT TO_DATE('2024-01-01', 'DD/MM/YYYY');
--! Can't parse '2024-01-01' as date with format 'DD/MM/YYYY'

-- case: a bad literal fails only if it is reached
SELECT IFF(TRUE, '2024-01-01'::DATE, 'never'::DATE);
--> 2024-01-01

-- case: times in AUTO and other formats
-- source: https://docs.snowflake.com/en/sql-reference/functions/to_time
SELECT TO_TIME(column1) FROM VALUES ('20:57:01.123456789+07:00'), ('20:57'), ('12:01 AM'), ('07:57:01.5 PM'), ('31536002400'), ('23:59:59.9999999');
--> 20:57:01.123456
--> 20:57:00
--> 00:01:00
--> 19:57:01.5
--> 00:00:02
--> 23:59:59.999999
SELECT TO_TIME('11.15.00', 'HH24.MI.SS'), TIME('2024-01-01 10:20:30'::TIMESTAMP), TRY_TO_TIME('25:00'), TRY_TO_TIME('1:2');
--> 11:15:00 | 10:20:30 | NULL | 01:02:00

-- case: white space in a format is needed in the text, but not the other way round
-- source: https://docs.snowflake.com/en/sql-reference/date-time-input-output
SELECT TRY_TO_TIMESTAMP('2019-02-2823:59:59 -07:00', 'YYYY-MM-DD HH24:MI:SS TZH:TZM'),
    TO_TIMESTAMP_TZ('2019-02-28 23:59:59.000000000 -07:00', 'YYYY-MM-DDHH24:MI:SS.FF TZH:TZM'),
    TO_TIMESTAMP('2026-01-02T03:04:05 EST', 'YYYY-MM-DDTHH24:MI:SS EST'), DATE('2024-05-10', 'AUTO'), TO_DATE('march 2024', 'MON YYYY');
--> NULL | 2019-02-28 23:59:59-07 | 2026-01-02 03:04:05 | 2024-05-10 | 2024-03-01

-- case: TWO_DIGIT_CENTURY_START places a short year
SELECT TO_DATE('69-01-01', 'YY-MM-DD'), TO_DATE('70-01-01', 'YY-MM-DD');
--> 2069-01-01 | 1970-01-01
ALTER SESSION SET TWO_DIGIT_CENTURY_START = 1980;
SELECT TO_DATE('79-01-01', 'YY-MM-DD'), TO_DATE('80-01-01', 'YY-MM-DD');
--> 2079-01-01 | 1980-01-01

-- case: a format may differ from row to row
SELECT TO_DATE(column1, column2), TO_CHAR('2024-03-05'::DATE, column2) FROM VALUES ('1.2.2024', 'dd.mm.yyyy'), ('2024 Y', 'YYYY "Y"'), ('x', NULL);
--> 2024-02-01 | 05.03.2024
--> 2024-01-01 | 2024 Y
--> NULL | NULL

-- case: the input formats govern casts and inserts
ALTER SESSION SET DATE_INPUT_FORMAT = 'DD/MM/YYYY', TIME_INPUT_FORMAT = 'HH24MI', TIMESTAMP_INPUT_FORMAT = 'YYYY.MM.DD HH24';
CREATE TABLE t (d DATE, at TIME, ts TIMESTAMP);
INSERT INTO t VALUES ('05/03/2024', '0930', '2024.03.05 17');
SELECT * FROM t WHERE d = '05/03/2024';
--> 2024-03-05 | 09:30:00 | 2024-03-05 17:00:00
SELECT '2024-03-05'::DATE;
--! 2024-03-05

-- case: the output formats govern conversion to text
ALTER SESSION SET TIMEZONE = 'America/Los_Angeles';
CREATE VIEW v AS SELECT ts::DATE::VARCHAR a, TO_CHAR(ts::TIME) b, ts::VARCHAR c, ts::TIMESTAMP_LTZ::VARCHAR d, TO_VARCHAR(ts::TIMESTAMP_TZ) e
  FROM (SELECT TO_TIMESTAMP_NTZ('2024-03-05 14:07:09.5') AS ts);
SELECT * FROM v;
--> 2024-03-05 | 14:07:09 | 2024-03-05 14:07:09.500 | 2024-03-05 14:07:09.500 -0800 | 2024-03-05 14:07:09.500 -0800
ALTER SESSION SET DATE_OUTPUT_FORMAT = 'DD-MON-YYYY', TIME_OUTPUT_FORMAT = 'HH12 AM', TIMESTAMP_OUTPUT_FORMAT = 'DY HH24 TZH', TIMESTAMP_TZ_OUTPUT_FORMAT = 'MON';
SELECT * FROM v;
--> 05-Mar-2024 | 02 PM | 2024-03-05 14:07:09.500 | Tue 14 -08 | Mar

-- case: short elements count only in a word that is all elements
-- source: https://docs.snowflake.com/en/sql-reference/functions/to_char
SELECT TO_VARCHAR(ts, 'mm/dd/yyyy, hh24:mi hours'), TO_CHAR(ts, 'MO/D/Y H12:ME:SP'), TO_CHAR(ts, '"ff"FF|FF1|FF0|100%'), TO_CHAR(ts, ''), TO_CHAR(NULL::DATE, 'TZH')
  FROM (SELECT '2005-04-05 13:02:03.25'::TIMESTAMP AS ts);
--> 04/05/2005, 13:02 hours | 4/5/5 1:2:3P | ff250000000|2||100% | (empty) | NULL

-- case: numbers are epochs in UTC
-- source: https://docs.snowflake.com/en/sql-reference/functions/to_timestamp
ALTER SESSION SET TIMEZONE = 'America/Los_Angeles';
SELECT TO_TIMESTAMP(1000000000, 9), TO_TIMESTAMP_NTZ(40 * 365.25 * 86400 * 1000 + 456, 3), TO_TIMESTAMP(-0.5), TO_TIMESTAMP_LTZ(0), TO_TIMESTAMP_TZ(1.5::FLOAT);
--> 1970-01-01 00:00:01 | 2010-01-01 00:00:00.456 | 1969-12-31 23:59:59.5 | 1969-12-31 16:00:00-08 | 1969-12-31 16:00:01.5-08
SELECT 0::TIMESTAMP_NTZ, PARSE_JSON(0)::TIMESTAMP_NTZ, TO_DATE('31536000000000000'), DATE(31536000), TO_TIMESTAMP(1700000000123456789, 9);
--> 1970-01-01 00:00:00 | 1969-12-31 16:00:00 | 1971-01-01 | 1971-01-01 | 2023-11-14 22:13:20.123456
SELECT TO_DATE(5);
--! DATE
SELECT TO_TIMESTAMP(5, 10);
--! scale

-- case: the TRY_ forms of the timestamp types
SELECT TRY_TO_TIMESTAMP_NTZ('x'), TRY_TO_TIMESTAMP_LTZ('2024-01-01 10:00 +01'), TRY_TO_TIMESTAMP_TZ('1.1.2024', 'DD.MM.YYYY'), TRY_CAST('x' AS DATE);
--> NULL | 2024-01-01 09:00:00+00 | 2024-01-01 00:00:00+00 | NULL

-- case: a declared precision cuts the fraction
CREATE TABLE t (a TIMESTAMP(0), b TIME(2), c TIMESTAMP_TZ(3), d TIMESTAMP_LTZ(1));
INSERT INTO t SELECT s, s::TIMESTAMP, s, s FROM (SELECT '1960-01-01 10:00:00.98765 +01:00' AS s);
SELECT * FROM t;
--> 1960-01-01 10:00:00 | 10:00:00.98 | 1960-01-01 10:00:00.987+01 | 1960-01-01 09:00:00.9+00

-- case: a year beyond 9999 can be computed with but not fetched
SELECT YEAR(TO_TIMESTAMP_TZ(1704067200000)), TO_TIMESTAMP(1704067200000)::VARCHAR;
--> 55969 | 55969-09-28 00:00:00.000
SELECT TO_TIMESTAMP(1704067200000);
--! outside the years 1 to 9999
SELECT TO_TIMESTAMP_LTZ(1704067200000);
--! outside the years 1 to 9999
CREATE TABLE t AS SELECT TO_TIMESTAMP_TZ(1704067200000) AS z;
SELECT z FROM t;
--! outside the years 1 to 9999
SELECT z::DATE FROM t;
--! outside the years 1 to 9999
