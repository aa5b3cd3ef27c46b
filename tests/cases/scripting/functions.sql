-- case: an argument has one value, however often the body names it
CREATE SEQUENCE tickets;
CREATE FUNCTION paired(a INT, b INT) RETURNS STRING AS $$ a || '=' || a || ' ' || b || '=' || b $$;
CREATE FUNCTION gap(x FLOAT) RETURNS FLOAT AS 'x - x';
CREATE FUNCTION zeros(ones ARRAY, x INT) RETURNS ARRAY AS 'TRANSFORM(ones, one INT -> one * x - x)';
CREATE FUNCTION noise() RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'return Math.random()';
SELECT paired(tickets.NEXTVAL, (SELECT 7));
--> 1=1 7=7
SELECT paired(tickets.NEXTVAL, SUM(column1)) FROM VALUES (3), (4);
--> 2=2 7=7
SELECT DISTINCT gap(RANDOM()), gap(noise()), zeros([1, 1], UNIFORM(1, 999, RANDOM())) FROM TABLE(GENERATOR(ROWCOUNT => 20));
--> 0 | 0 | [0,0]

-- case: an argument that would be computed anew within the body's query is refused
CREATE TABLE shelves AS SELECT column1 AS id, column2 AS label FROM VALUES (0, 'low'), (1, 'high');
CREATE FUNCTION label_of(n INT) RETURNS STRING AS 'SELECT MAX(label) FROM shelves WHERE id = n';
CREATE FUNCTION stamped(batch STRING) RETURNS TABLE (batch STRING) AS 'SELECT batch FROM shelves';
CREATE FUNCTION beyond(n INT) RETURNS INT AS 'n + (SELECT COUNT(*) FROM shelves)';
CREATE FUNCTION flipped(n FLOAT) RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'return 1 - N';
SELECT label_of(UNIFORM(0, 1, RANDOM())) FROM shelves;
--! argument of LABEL_OF.*not supported
SELECT label_of(SEQ4()) FROM shelves;
--! argument of LABEL_OF.*not supported
SELECT label_of(MAX(id)) FROM shelves;
--! argument of LABEL_OF.*not supported
SELECT * FROM TABLE(stamped(UUID_STRING()));
--! argument of STAMPED.*not supported
SELECT label_of(n) FROM (SELECT MAX(id) AS n FROM shelves);
--> high
SELECT label_of(flipped(id)), label_of((SELECT 1 FROM shelves ORDER BY RANDOM() LIMIT 1)) FROM shelves WHERE id = 1;
--> low | high
SELECT beyond(MAX(id)) FROM shelves;
--> 3

-- case: the search goes on to the next schema if no routine of a name takes the arguments
-- source: https://docs.snowflake.com/en/developer-guide/udf-stored-procedure-naming-conventions
CREATE FUNCTION origin(a INT) RETURNS STRING AS $$ 'public' $$;
CREATE FUNCTION origin(a INT, b INT) RETURNS STRING AS $$ 'public' $$;
CREATE SCHEMA near;
CREATE FUNCTION origin(a STRING) RETURNS STRING AS $$ 'near' $$;
SELECT origin(1), origin(1, 2);
--> near | public

-- case: a new name must not clash with an overload or a built-in function
-- source: https://docs.snowflake.com/en/developer-guide/udf-stored-procedure-arguments
CREATE FUNCTION fee(amount INT) RETURNS INT AS '1';
CREATE FUNCTION charge(amount INT, rate INT DEFAULT 2) RETURNS INT AS '2';
ALTER FUNCTION charge(INT, INT) RENAME TO fee;
--! ambiguous
ALTER FUNCTION charge(INT, INT) RENAME TO round;
--! built-in
ALTER FUNCTION charge(INT, INT) RENAME TO toll;
SELECT fee(1), toll(1);
--> 1 | 2

-- case: a semicolon after a body is named as the fault
CREATE FUNCTION one() RETURNS INT AS 'SELECT 1;';
--! semicolon

-- case: a call can be repeated in GROUP BY, and after DISTINCT in ORDER BY
CREATE TABLE t (x INT);
INSERT INTO t VALUES (1), (2), (3);
CREATE FUNCTION odd_below(a INT) RETURNS INT AS 'SELECT MAX(x) FROM t WHERE x <= a AND x % 2 = 1';
SELECT odd_below(x) AS odd, COUNT(*) FROM t GROUP BY odd_below(x) ORDER BY 1;
--> 1 | 2
--> 3 | 1
CREATE FUNCTION parity(a FLOAT) RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'return A % 2';
SELECT DISTINCT parity(x) FROM t ORDER BY parity(x) DESC;
--> 1
--> 0
