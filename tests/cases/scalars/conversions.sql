-- Casts and format models for numbers, booleans, strings and binaries.

-- case: text is a number only as Snowflake spells one
SELECT '+5'::INT, '.5'::NUMBER(2,1), '5.'::INT, '-1.5E2'::INT, 'inf'::FLOAT > 1e300, TO_DOUBLE('2.5e-1'), TRY_TO_DOUBLE('x');
--> 5 | 0.5 | 5 | -150 | true | 0.25 | NULL
SELECT TRY_TO_NUMBER('1_000'), TRY_TO_DECIMAL('0x10'), TRY_TO_NUMERIC('1,000'), TRY_CAST('0b1' AS NUMBER(5)), TRY_TO_DOUBLE('1_0');
--> NULL | NULL | NULL | NULL | NULL
SELECT 'E'::INT, '-2e'::INT, 'e5'::FLOAT, column1::INT FROM VALUES ('7E');
--> 0 | -2 | 0 | 7
SELECT '1_000'::INT;
--! Numeric value '1_000' is not recognized
SELECT ''::FLOAT;
--! Numeric value '' is not recognized

-- case: a number that does not fit is named in the error
SELECT TO_NUMBER('45.678', 4, 3);
--! Numeric value '45.678' is out of range
SELECT 1000::NUMBER(3);
--! Numeric value '1000' is out of range
SELECT 99.95::NUMBER(3,1);
--! out of range
SELECT 'NaN'::FLOAT::INT;
--! out of range

-- case: a FLOAT rounds half away from zero
SELECT 2.5::FLOAT::INT, (-0.5)::FLOAT::NUMBER(5), TRUE::INT;
--> 3 | -1 | 1

-- case: a FLOAT shows its binary error at a large scale
SELECT 0.1::FLOAT::NUMBER(38,20), 0.125::FLOAT::NUMBER(38,2);
--> 0.10000000000000000555 | 0.13

-- case: a BINARY column reads text as hexadecimal
CREATE TABLE t (b BINARY);
INSERT INTO t VALUES ('0aff');
SELECT b FROM t;
--> \x0aff

-- case: numbers as text
SELECT 0.5::NUMBER(2,2)::TEXT, 3::FLOAT::TEXT, (2 / 3::FLOAT)::TEXT, (2000 / 3::FLOAT)::TEXT, 1e20::FLOAT::TEXT, 'nan'::FLOAT::TEXT,
    TO_VARCHAR(FALSE), TO_CHAR(NULL);
--> 0.50 | 3 | 0.6666666667 | 666.666666667 | 1e+20 | NaN | false | NULL
SELECT 12345::VARCHAR(3);
--! too long

-- case: booleans
SELECT TO_BOOLEAN(0.2), TO_BOOLEAN(0::FLOAT), TO_BOOLEAN('T'), TO_BOOLEAN('0'), TO_BOOLEAN(NULL), TRY_TO_BOOLEAN('2');
--> true | false | true | false | NULL | NULL
SELECT 'perhaps'::BOOLEAN;
--! Boolean value 'perhaps' is not recognized

-- case: binaries
SELECT TO_BINARY('cG9uZA==', 'BASE64'), TRY_TO_BINARY('abc'), TRY_TO_BINARY('a', 'base64'), TO_CHAR(X'706F', 'UTF-8'), TO_CHAR(X'706F', 'BASE64');
--> \x706f6e64 | NULL | NULL | po | cG8=
SELECT 'xyz'::BINARY;
--! not a legal hex-encoded value: 'xyz'
SELECT X'0102'::BINARY(1);
--! too long
SELECT TO_CHAR(X'FF', 'UTF-8');
--! Invalid UTF-8
ALTER SESSION SET BINARY_INPUT_FORMAT = 'UTF8', BINARY_OUTPUT_FORMAT = 'BASE64';
SELECT 'po'::BINARY::TEXT;
--> cG8=

-- case: where the sign and the dollar go
SELECT TO_CHAR(n, '"<"999">"'), TO_CHAR(n, '"<"S999">"'), TO_CHAR(n, '"<"999S">"'), TO_CHAR(n, '"<"MI999">"'),
    TO_CHAR(n, '"<"999MI">"'), TO_CHAR(n, '"<"$999">"'), TO_CHAR(n, '"<"FM$999MI">"') FROM (VALUES (34), (-6)) t(n);
--> <  34> | < +34> | < 34+> | <  34> | < 34 > | <  $34> | <$34>
--> <  -6> | <  -6> | <  6-> | <-  6> | <  6-> | <  -$6> | <$6->

-- case: nines turn to spaces and zeros stay
SELECT TO_CHAR(n, '"<"9,999.99">"'), TO_CHAR(n, '"<"0G000D00">"'), TO_CHAR(n, '"<"B99.0">"'), TO_CHAR(n, 'FM"<"9,990.09">"')
  FROM (VALUES (0.5), (-1234.567), (0)) t(n);
--> <     0.5 > | < 0,000.50> | <   .5> | <0.5>
--> <-1,234.57> | <-1,234.57> | <-##.#> | <-1,234.57>
--> <     0.  > | < 0,000.00> | <   .0> | <0.0>

-- case: exponents, hexadecimal, percentages and literals among the digits
SELECT TO_CHAR(5678, 'FM9.99EE'), TO_CHAR(0.00999, 'FM9.0eeee'), TO_CHAR(1e12, 'FM9EEE'), TO_CHAR(255, '0XXX'), TO_CHAR(-2, 'xx'),
    TO_CHAR(-26, 'S0X'), TO_CHAR(0.125, 'FM99.9%'), TO_CHAR(5551234, 'FM999-9999');
--> 5.68E3 | 1.0e-02 | 1E+# | 00FF | fe | -1A | 12.5% | 555-1234

-- case: text-minimal formats
SELECT TO_CHAR(-45.60::NUMBER(5,2), '"<"TM9'), TO_CHAR(4560, '"<"TME'), TO_CHAR(0, '"<"tme'), TO_CHAR(7000000, '"<"TM'),
    TO_CHAR(1234567.891, 'TM9(2,3)'), TO_CHAR(0.75, 'TM9%'), TO_CHAR(5, 'S$TM9');
--> <-45.60 | <4.56E3 | <0e0 | <7E6 | 1,234,567.89 | 75% | +$5

-- case: a format model reads what fits it
SELECT TO_NUMBER('7,654.3', '999,999.99', 8, 2), TO_NUMBER(' 7654 ', '9,999'), TO_NUMBER('- 0.5', '9.9', 2, 1), TO_NUMBER('fe', 'XXX'),
    TO_NUMBER('12-', 'MI99|99MI'), TO_DOUBLE('1.5e2', '9.9EE'), TO_NUMBER('-$3', '$9'), TO_NUMBER('25%', '99%', 3, 2), TO_NUMBER('1e2', '9|AUTO');
--> 7654.3 | 7654 | -0.5 | 254 | -12 | 150 | -3 | 0.25 | 100
SELECT TRY_TO_NUMBER('123', '99'), TRY_TO_NUMBER('12', '000'), TRY_TO_NUMBER('1,23', '9,999'), TRY_TO_NUMBER('1.234', '9.99'),
    TRY_TO_NUMBER('1234', 'FXFM9,999'), TRY_TO_NUMBER('1,234', 'FXFM9,999'), TRY_TO_NUMBER('99', '99', 1), TO_NUMBER(NULL, '9');
--> NULL | NULL | NULL | NULL | NULL | 1234 | NULL | NULL
SELECT TO_NUMBER('abc', '999');
--! Can't parse 'abc' as number with format '999'

-- case: a bad format model is refused even with no rows
CREATE TABLE t (n INT, s TEXT);
SELECT TO_CHAR(n, '99Q') FROM t;
--! Bad format '99Q'
SELECT TRY_TO_NUMBER(s, 'S9S') FROM t;
--! only once

-- case: the encoding of a binary can come from the row
-- source: https://docs.snowflake.com/en/sql-reference/binary-examples
SELECT TRY_TO_BINARY(column2, column1), TO_CHAR(X'6869', NULLIF(column1, 'morse'))
  FROM VALUES ('hex', '61'), ('utf8', 'b'), ('morse', '.-') ORDER BY 1;
--> \x61 | 6869
--> \x62 | hi
--> NULL | NULL
SELECT TO_BINARY('.-', column1) FROM VALUES ('morse');
--! binary format string 'morse'
