-- Operators, rounding and mathematics.

-- case: each operator has its own rule for the scale
SELECT (1.25 + 0.5)::TEXT, (1.25 * 0.5)::TEXT, (1.25 / 0.5)::TEXT, (1.25 % 0.5)::TEXT, (-(1.25))::TEXT;
--> 1.75 | 0.625 | 2.50000000 | 0.25 | -1.25
SELECT (0.3 * 0.0000000000002)::TEXT, (0.3 / 0.0000000000002)::TEXT, 0.0000005 * 0.000003;
--> 0.0000000000001 | 1500000000000.0000000 | 0.000000000002

-- case: a quotient that ends in a half is rounded away from zero
CREATE TABLE t (n INT, d INT);
INSERT INTO t VALUES (1, 128), (-1, 128), (1, 2000000), (3, -2000000), (NULL, 0), (123456789012345678, 7);
SELECT n / d FROM t;
--> 0.007813
--> -0.007813
--> 0.000001
--> -0.000002
--> NULL
--> 17636684144620811.142857

-- case: wide scales multiply and divide without overflowing on the way
CREATE TABLE t (a NUMBER(38,18), b NUMBER(38,18));
INSERT INTO t VALUES (1234567.5, 3000);
SELECT a * b, (a / b)::TEXT FROM t;
--> 3703702500 | 411.522500000000000000
SELECT a / (b - b) FROM t;
--! division by zero

-- case: a result of more than 38 digits is an error
SELECT 99999999999999999999999999999999999999 + 1;
--! out of .*range
SELECT 10000000000000000000 * 10000000000000000000;
--! out of .*range

-- case: a remainder has the sign of the dividend
SELECT -7 % 3, 7 % -3, MOD(5.5, 2), MOD(7::FLOAT, 2.5), 100000000000000000000007 % 10, NEGATE(4);
--> -1 | 1 | 1.5 | 2 | 7 | -4
SELECT MOD(1, 0);
--! division by zero

-- case: operands are converted, or refused by their types
SELECT '4' * '0.25', NULL + 1, NULL / NULL, -'3';
--> 1 | NULL | NULL | -3
SELECT TRUE + 1;
--! Invalid argument types for function '\+'
SELECT 'four' + 1;
--! Numeric value 'four' is not recognized

-- case: DIV0NULL also answers zero for a NULL divisor
SELECT DIV0NULL(3, NULL)::TEXT, DIV0NULL(3, 0), DIV0NULL(3, 4), DIV0(NULL, 0), DIV0(1::FLOAT, 0);
--> 0.000000 | 0 | 0.75 | NULL | 0

-- case: quotients of aggregates can be grouped and nested
CREATE TABLE t (g INT, n INT);
INSERT INTO t VALUES (1, 1), (1, 2), (3, 4);
SELECT g / 2 / 3, SUM(n) / COUNT(*) / 4, ROUND(SUM(n) / SUM(SUM(n)) OVER (), 2) FROM t GROUP BY g / 2 / 3 ORDER BY 1;
--> 0.166666666667 | 0.375 | 0.43
--> 0.5 | 1 | 0.57

-- case: rounding may carry into a new digit
SELECT ROUND(9.96, 1), ROUND(99.9::NUMBER(3,1)), ROUND(95, -2), CEIL(0.01, -3), FLOOR(-99, -2), ROUND(4, -50), CEIL(0.5::NUMBER(1,1));
--> 10 | 100 | 100 | 1000 | -100 | 0 | 1

-- case: the scale to round to can come from the row
CREATE TABLE t (n NUMBER(6,3), f FLOAT, s INT);
INSERT INTO t VALUES (-246.875, -246.875, -1), (246.875, 246.875, 2), (246.875, 246.875, 50), (1, 1, NULL);
SELECT ROUND(n, s)::TEXT, CEIL(n, s), FLOOR(n, s), TRUNCATE(n, s), ROUND(f, s), CEIL(f, s), FLOOR(f, s), TRUNC(f, s) FROM t;
--> -250.000 | -240 | -250 | -240 | -250 | -240 | -250 | -240
--> 246.880 | 246.88 | 246.87 | 246.87 | 246.88 | 246.88 | 246.87 | 246.87
--> 246.875 | 246.875 | 246.875 | 246.875 | 246.875 | 246.875 | 246.875 | 246.875
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

-- case: ROUND takes its arguments by name, and a mode only for NUMBER
SELECT ROUND(EXPR => -4.5, SCALE => 0, ROUNDING_MODE => 'half_to_even'), ROUND(250, -2, 'HALF_TO_EVEN'), ROUND(4.5::FLOAT);
--> -4 | 200 | 5
SELECT ROUND(4.5::FLOAT, 0, 'HALF_TO_EVEN');
--! invalid argument types
SELECT ROUND(4.5, 0, 'UP');
--! rounding mode

-- case: sign and magnitude
SELECT ABS(-2.5), ABS(-2147483648), ABS('-4'), SIGN(-0.2), SIGN(0), SIGN(3::FLOAT), SIGN(NULL);
--> 2.5 | 2147483648 | 4 | -1 | 0 | 1 | NULL

-- case: powers and logarithms
SELECT POW(2, -2), POWER(-2, 3), CBRT(-27), EXP(0), LN(1), LOG(10, 0.001), SQRT(6.25), SQUARE(-1.5), FACTORIAL(0), FACTORIAL(21);
--> 0.25 | -8 | -3 | 1 | 0 | ~-3 | 2.5 | 2.25 | 1 | 51090942171709440000

-- case: an argument outside a function's domain is an error
SELECT SQRT(-4);
--! Invalid floating point operation: sqrt\(-4
SELECT LOG(1, 5);
--! Invalid floating point operation: log
SELECT POWER(-8, 0.5);
--! Invalid floating point operation
SELECT ACOSH(0);
--! Invalid floating point operation
SELECT FACTORIAL(34);
--! out of range

-- case: trigonometry
SELECT SIN(PI() / 2), COS(0), TAN(PI() / 4), COT(PI() / 4), ASIN(1), ACOS(1), ATAN(1), ATAN2(1, -1), DEGREES(PI()), RADIANS(90);
--> 1 | 1 | ~1 | ~1 | ~1.5707963 | 0 | ~0.7853982 | ~2.3561945 | 180 | ~1.5707963
SELECT SINH(1), COSH(1), TANH(1), ASINH(1), ACOSH(2), ATANH(0.5), HAVERSINE(0, 0, 0, 90), COT(0) > 1e308;
--> ~1.1752012 | ~1.5430806 | ~0.7615942 | ~0.8813736 | ~1.3169579 | ~0.5493061 | ~10007.543 | true

-- case: WIDTH_BUCKET numbers the buckets from 1, with one more at each end
SELECT WIDTH_BUCKET(column1, 10, 50, 4) FROM VALUES (9.99), (10), (29.99), (30), (50), (NULL);
--> 0
--> 1
--> 2
--> 3
--> 5
--> NULL
SELECT WIDTH_BUCKET(1, 5, 5, 2);
--! must not be equal

-- case: bitwise functions on integers
SELECT BITAND(12, 10), BITOR(12, 10), BITXOR(12, 10), BITNOT(12), BITAND(-1, 18446744073709551616), BITAND(NULL, 1), BITOR(2.6, '4');
--> 8 | 14 | 6 | -13 | 18446744073709551616 | NULL | 7
SELECT BIT_AND(3, 6), BIT_OR(3, 6), BIT_XOR(3, 6), BIT_NOT(0), BIT_SHIFTLEFT(-3, 2), BIT_SHIFTRIGHT(-8, 1);
--> 2 | 7 | 5 | -1 | -12 | -4
SELECT BITSHIFTLEFT(1, 70), BITSHIFTRIGHT(1024, 3), BITSHIFTLEFT(1, 127) < 0, GETBIT(6, 0), GETBIT(6, 2), GETBIT(-1, 100);
--> 1180591620717411303424 | 128 | true | 0 | 1 | 1

-- case: bitwise functions on binaries
SELECT BITAND(X'F00F', X'3C3C'), BITOR(X'01', X'1000', 'LEFT'), BITXOR(X'01', X'1000', 'right'), BITNOT(X'0F'),
    BITSHIFTLEFT(X'8101', 1), BITSHIFTRIGHT(X'8101', 8);
--> \x300c | \x1001 | \x1100 | \xf0 | \x0202 | \x0081
SELECT BITAND(X'01', X'0102');
--! lengths .* do not match

-- case: RANDOM differs by row, and with a seed agrees within a row
SELECT COUNT(DISTINCT a), COUNT(DISTINCT b), MIN(b = c), MIN(a) < 0, MAX(a) > 0
  FROM (SELECT RANDOM() a, RANDOM(7) b, RANDOM(7) c FROM TABLE(GENERATOR(ROWCOUNT => 200)));
--> 200 | 200 | true | true | true
SELECT RANDOM(7) = RANDOM(7) FROM VALUES (1) WHERE column1 = 1;
--> true
SELECT column1 FROM VALUES (1) WHERE UNIFORM(1, 5, RANDOM(7)) < 6;
--> 1

-- case: distributions keep to their ranges and shapes
CREATE TABLE t AS SELECT SEQ4() AS g FROM TABLE(GENERATOR(ROWCOUNT => 4000));
SELECT MIN(UNIFORM(-2, 3, g)), MAX(UNIFORM(-2, 3, g)), COUNT(DISTINCT UNIFORM(0.1, 0.5, g)), ROUND(AVG(UNIFORM(0::FLOAT, 10, g))),
    COUNT(DISTINCT UNIFORM(1, 1000, 5)) FROM t;
--> -2 | 3 | 5 | 5 | 1
SELECT ROUND(AVG(NORMAL(50, 2, g))), ROUND(AVG(SQUARE(NORMAL(0, 2, g)))), MIN(ZIPF(1, 3, g)), MAX(ZIPF(1, 3, g)),
    ROUND(AVG(IFF(ZIPF(1, 3, g) = 2, 1, 0)), 1) FROM t;
--> 50 | 4 | 1 | 3 | 0.3
SELECT COUNT(DISTINCT RANDSTR(12, g)), MIN(RANDSTR(12, RANDOM()) RLIKE '[0-9A-Za-z]{12}'), MIN(RANDSTR(0, g)) FROM t;
--> 4000 | true | (empty)
SELECT UNIFORM(5, 1, 0);
--! minimum

-- case: wide numbers give the same digits on both sides of 64 bits
CREATE TABLE t (n NUMBER(38, 2));
INSERT INTO t VALUES (999999999999999.99), (1000000000000000.49), (9999999999999999.99), (-92233720368547758.08), (NULL);
SELECT ROUND(n), CEIL(n, 1), n::NUMBER(38, 1), n % 7 FROM t ORDER BY n;
--> -92233720368547758 | -92233720368547758.0 | -92233720368547758.1 | -0.08
--> 1000000000000000 | 1000000000000000.0 | 1000000000000000.0 | 5.99
--> 1000000000000000 | 1000000000000000.5 | 1000000000000000.5 | 6.49
--> 10000000000000000 | 10000000000000000.0 | 10000000000000000.0 | 3.99
--> NULL | NULL | NULL | NULL
CREATE TABLE cents (n INT);
INSERT INTO cents SELECT n * 100 FROM t WHERE n > 0;
INSERT INTO cents SELECT n + 1 FROM cents;
INSERT INTO cents SELECT n * 100 FROM t WHERE n < 0;
SELECT MIN(n), MAX(n), COUNT(*) FROM cents;
--> -9223372036854775808 | 1000000000000000000 | 7
SELECT n::NUMBER(15, 0) FROM t WHERE n = 999999999999999.99;
--! Numeric value .* is out of range

-- case: numbers can be compared although no type holds them all
CREATE TABLE t (big NUMBER(38, 0), fine NUMBER(38, 10));
INSERT INTO t VALUES (1000000000000000000000000000000, 9999999999999999999999999999.9999999999),
  (-1000000000000000000000000000000, -0.5), (2, 2), (-1, -1.5), (NULL, 1);
SELECT big > fine, big = fine, big > 1.0000000005, big IN (2.0000000000, 0.1234567891), fine BETWEEN -big AND big FROM t ORDER BY big;
--> false | false | false | false | false
--> true | false | false | false | false
--> false | true | true | true | true
--> true | false | true | false | true
--> NULL | NULL | NULL | NULL | NULL
SELECT COUNT(*), COUNT_IF(a.big IN (SELECT fine FROM t)), COUNT_IF(a.big >= ALL (SELECT fine FROM t)) FROM t AS a JOIN t AS b ON a.big = b.fine;
--> 1 | 1 | 0

-- case: numbers of different scales can always be compared
-- source: https://docs.snowflake.com/en/sql-reference/operators-comparison
SELECT 1000000000000000000000000000000::NUMBER(38, 0) > 1.5::NUMBER(38, 10);
--> true
