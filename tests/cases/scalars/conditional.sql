-- Choosing between values, and comparing them.

-- case: the branches meet in a common type
SELECT COALESCE(NULL, 1, 2.50::NUMBER(3,2))::TEXT, IFF(TRUE, '7', 8) + 1, NVL('0.1234567', 0), COALESCE(NULL, NULL), NVL2(1, 2, 3::FLOAT);
--> 1.00 | 8 | 0.1234567 | NULL | 2
SELECT COALESCE('x', 1);
--! Numeric value 'x' is not recognized

-- case: a branch that is not taken does not fail
CREATE TABLE t (n INT, s TEXT);
INSERT INTO t VALUES (0, 'none');
SELECT IFF(n = 0, NULL, 1 / n), CASE WHEN s = 'none' THEN -1 ELSE s::INT END, COALESCE(n, s::INT) FROM t;
--> NULL | -1 | 0

-- case: NULLIF and its kin
SELECT NULLIF(1, 1.0), NULLIF(1, NULL), NULLIF(NULL, 1), NULLIF('a', 'b'), NULLIFZERO(0.0), NULLIFZERO(2), ZEROIFNULL(2.5), IFNULL(NULL, 'z');
--> NULL | 1 | NULL | a | NULL | 2 | 2.5 | z

-- case: DECODE with and without a default
SELECT DECODE(2, 1, 'one', 2, 'two'), DECODE(3, 1, 'one'), DECODE(3, 1, 'one', 'many'), DECODE('3', 3, TRUE, FALSE);
--> two | NULL | many | true

-- case: the extremes of several values
SELECT GREATEST(1, 2.5, '2'), LEAST('b', 'B', 'a'), GREATEST(7), LEAST_IGNORE_NULLS(NULL, 3, 2), GREATEST_IGNORE_NULLS(NULL, NULL), GREATEST('10', 9);
--> 2.5 | B | 7 | 2 | NULL | 9

-- case: the logic functions round their arguments
SELECT BOOLAND(2, -1), BOOLAND(0, NULL), BOOLAND(1, 0.4), BOOLOR(NULL, 3), BOOLOR(0, NULL), BOOLXOR(1, 0), BOOLXOR(2, 3), BOOLNOT(0), BOOLNOT(NULL);
--> true | false | false | true | NULL | true | false | true | NULL

-- case: REGR_VALX and REGR_VALY need both values
SELECT REGR_VALX(1, 2), REGR_VALX(NULL, 2), REGR_VALY(1, 2), REGR_VALY(1, NULL);
--> 2 | NULL | 1 | NULL

-- case: comparisons of rows and lists
SELECT (1, 2) < (1, 3), (1, 2) IN ((1, 3), (1, 2)), 1 NOT IN (2, NULL), '10' BETWEEN 9 AND 11, NULL IS NOT NULL, 0.1234567 = '0.1234567';
--> true | true | NULL | true | false | true

-- case: an array can be spread into an IN list
SELECT 2 IN (** [1, 2], 3), 'b' IN (** SPLIT('a,b', ',')), -1.5 IN (** ARRAY_CONSTRUCT(-1.5, NULL)), 4 IN (** []);
--> true | true | true | false

-- case: COALESCE does not divide in a row where it has its value already
CREATE TABLE t AS SELECT * FROM VALUES (7, 0), (NULL, 4) AS t (price, items);
SELECT COALESCE(price, 10 / items), NVL(price, SQRT(items * 2 - 4)) FROM t ORDER BY items;
--> 7 | 7
--> 2.5 | 2

-- case: CASE, DECODE and NULLIF draw a random value once
SELECT COUNT(CASE UNIFORM(1, 3, RANDOM()) WHEN 1 THEN 'low' WHEN 2 THEN 'mid' WHEN 3 THEN 'high' END),
    COUNT(DECODE(UNIFORM(1, 2, RANDOM()), NULL, 0, 1, 0.5, '2', (SELECT 7))), MIN(NULLIF(UNIFORM(1, 2, RANDOM()), 1))
  FROM TABLE(GENERATOR(ROWCOUNT => 500));
--> 500 | 500 | 2
SELECT COUNT(DIV0(1, UNIFORM(0, 1, RANDOM()))) FROM TABLE(GENERATOR(ROWCOUNT => 500));
--> 500

-- case: COALESCE casts a later argument only where it is needed
CREATE TABLE t AS SELECT column1 AS n, column2 AS s, {'n': column1} AS v FROM VALUES (1, 'x'), (NULL, '2');
SELECT COALESCE(n, s::INT + s::INT), NVL(n, s::INT), COALESCE(v:n::INT, s::INT), COALESCE(v:n::INT + 1, s::INT) FROM t ORDER BY s;
--> 4 | 2 | 2 | 2
--> 1 | 1 | 1 | 2

-- case: a sequence under GREATEST_IGNORE_NULLS is read once
CREATE SEQUENCE tickets;
SELECT GREATEST_IGNORE_NULLS(tickets.NEXTVAL::VARIANT, 0::VARIANT)::INT;
--> 1
