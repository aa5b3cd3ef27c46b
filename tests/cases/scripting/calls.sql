-- The finer points of calling procedures.

-- case: a nested procedure shares the variables declared before it
-- source: https://docs.snowflake.com/en/developer-guide/stored-procedure/stored-procedures-snowflake-scripting
DECLARE
    tally INT := 0;
    stop EXCEPTION (-20001, 'enough');
    bump PROCEDURE (amount INT) RETURNS INT AS
      BEGIN
        tally := tally + amount;
        IF (tally > 10) THEN RAISE stop; END IF;
        RETURN tally;
      END;
    seen INT;
  BEGIN
    CALL bump(2);
    CALL bump(:tally) INTO :seen;
    CALL bump(20);
  EXCEPTION WHEN stop THEN RETURN [seen, tally];
  END;
--> [4, 24]
DECLARE forever PROCEDURE () RETURNS INT AS BEGIN CALL forever(); END; BEGIN CALL forever(); END;
--! deep

-- case: an anonymous procedure has the caller's rights and is not kept
-- source: https://docs.snowflake.com/en/sql-reference/sql/call-with
SET base = 40;
WITH add_to AS PROCEDURE (n INT) RETURNS INT LANGUAGE SQL AS $$ BEGIN RETURN $base + n; END $$ CALL add_to(n => 2);
-- columns: ADD_TO
--> 42
CALL add_to(2);
--! does not exist
DECLARE n INT; BEGIN WITH p AS PROCEDURE () RETURNS INT AS 'BEGIN RETURN 3; END' CALL p() INTO :n; RETURN n; END;
--> 3

-- case: calls nest sixteen deep
CREATE PROCEDURE descend(n INT) RETURNS INT AS
  $$ DECLARE below INT := 0; BEGIN IF (n > 1) THEN CALL descend(:n - 1) INTO :below; END IF; RETURN below + 1; END $$;
CALL descend(16);
--> 16
CALL descend(17);
--! depth of 16

-- case: STRICT skips the body, and a body is checked when it is created
CREATE PROCEDURE sure(n INT) RETURNS STRING STRICT AS $$ BEGIN RETURN 'ran'; END $$;
CALL sure(NULL);
--> NULL
CALL sure((SELECT 1));
--> ran
CREATE PROCEDURE unsure() RETURNS STRING AS $$ BEGIN RETURN 'ran' END $$;
--! syntax error

-- case: an OUT argument needs a variable of its own, and is converted both ways
CREATE PROCEDURE double_up(x OUT NUMBER, y OUT NUMBER) RETURNS STRING AS $$ BEGIN x := x * 2; y := 1; END $$;
DECLARE a FLOAT := 500.662; b STRING; BEGIN CALL double_up(:a, :b); RETURN a || b; END;
--> 10021
DECLARE a INT; b INT; BEGIN CALL double_up(:a + 1, :b); END;
--! needs a Scripting variable
DECLARE a INT; BEGIN CALL double_up(:a, :a); END;
--! two OUT

-- case: a returned table takes its declared columns, and can be selected from
-- source: https://docs.snowflake.com/en/developer-guide/stored-procedure/stored-procedures-selecting-from
CREATE TABLE log (n INT);
CREATE PROCEDURE rows_of(query STRING) RETURNS TABLE (amount NUMBER(5, 1)) AS
  $$ DECLARE rs RESULTSET := (EXECUTE IMMEDIATE :query); BEGIN RETURN TABLE(rs); END $$;
CALL rows_of('SELECT 1.25 AS other');
-- columns: AMOUNT
--> 1.3
CALL rows_of('SELECT 1, 2');
--! does not match
SELECT amount + 1 FROM TABLE(rows_of('SELECT 2 UNION ALL SELECT 5')) WHERE amount > 2;
--> 6.0
INSERT INTO log SELECT amount FROM TABLE(rows_of('SELECT 4'));
SELECT * FROM TABLE(rows_of('DELETE FROM log'));
--! may only read
SELECT n FROM log;
--> 4

-- case: owner's rights pass down, and leave the session as it was
-- source: https://docs.snowflake.com/en/developer-guide/stored-procedure/stored-procedures-rights
CREATE PROCEDURE run_as_caller(statement STRING) RETURNS STRING EXECUTE AS CALLER AS
  $$ BEGIN EXECUTE IMMEDIATE statement; RETURN 'ran'; END $$;
CREATE PROCEDURE run_as_owner(statement STRING) RETURNS STRING AS
  $$ BEGIN RETURN (CALL run_as_caller(:statement)); END $$;
CALL run_as_owner('SET v = 1');
--! owner's rights
CALL run_as_owner('ALTER SESSION SET QUERY_TAG = ''x''');
--! ALTER_SESSION
CALL run_as_owner('SHOW PARAMETERS LIKE ''QUERY_TAG''');
--! owner's rights
CALL run_as_owner('SHOW PARAMETERS IN ACCOUNT');
--> ran
CALL run_as_owner('CREATE SCHEMA elsewhere');
--> ran
SELECT CURRENT_SCHEMA();
--> PUBLIC
CALL run_as_caller('ALTER SESSION SET AUTOCOMMIT = FALSE');
--! AUTOCOMMIT
CALL run_as_caller('USE SCHEMA elsewhere');
SELECT CURRENT_SCHEMA();
--> ELSEWHERE

-- case: a failed call is undone within its caller's transaction, except for what it committed itself
-- source: https://docs.snowflake.com/en/sql-reference/transactions
CREATE TABLE steps (step STRING);
CREATE PROCEDURE stumble() RETURNS STRING AS
  $$
  BEGIN
    INSERT INTO steps VALUES ('joined');
    BEGIN TRANSACTION;
    INSERT INTO steps VALUES ('own');
    EXECUTE IMMEDIATE 'COMMIT';
    IF ((SELECT COUNT(*) FROM steps) = 3) THEN SELECT 1 / 0; END IF;
  END
  $$;
BEGIN;
INSERT INTO steps VALUES ('caller');
CALL stumble();
--! Division by zero
COMMIT;
SELECT step FROM steps ORDER BY step;
--> caller
--> own

-- case: DDL in a procedure cannot commit the caller's transaction
CREATE PROCEDURE build() RETURNS STRING AS $$ BEGIN CREATE TABLE built (n INT); RETURN 'built'; END $$;
BEGIN;
CALL build();
--! different scope
ROLLBACK;
CALL build();
--> built

-- case: a function's body may be a block, without SQL statements
-- source: https://docs.snowflake.com/en/developer-guide/udf/sql/udf-sql-procedural-functions
CREATE FUNCTION factorial_of(n INT) RETURNS INT AS
  $$ DECLARE product INT := 1; BEGIN FOR i IN 2 TO n DO product := product * i; END FOR; RETURN product; END $$;
SELECT factorial_of(column1) FROM VALUES (0), (5);
--> 1
--> 120
CREATE FUNCTION same(at TIMESTAMP_TZ) RETURNS TIMESTAMP_TZ AS
  $$ DECLARE none EXCEPTION (-20001, 'no time'); BEGIN IF (:at IS NULL) THEN RAISE none; END IF; RETURN :at; END $$;
SELECT same('2030-01-02 03:04:05 +05:30');
--> 2030-01-02 03:04:05+05:30
SELECT same(NULL);
--! no time
CREATE FUNCTION forever(n INT) RETURNS INT AS $$ BEGIN RETURN forever(n + 1); END $$;
SELECT forever(1);
--! deep
CREATE FUNCTION writes() RETURNS INT AS $$ BEGIN IF (TRUE) THEN DELETE FROM t; END IF; END $$;
--! no SQL statement

-- case: an argument may be a bare query, but arguments are all named or none is
-- source: https://docs.snowflake.com/en/sql-reference/sql/call
CREATE PROCEDURE pair(a INT, b INT DEFAULT 0) RETURNS INT AS $$ BEGIN LET total INT; total := a + b; RETURN total; END $$;
CALL pair(SELECT COUNT(*) FROM VALUES (1), (2));
--> 2
CALL pair(1, b => 2);
--! mixing
CALL pair(1) + 1;
--! syntax error
CALL pair(1, 2) ->> SELECT pair * 2 FROM $1;
--> 6

-- case: a body, or what EXECUTE IMMEDIATE runs, may be one branch, loop or statement
-- source: https://docs.snowflake.com/en/sql-reference/sql/execute-immediate
CREATE TABLE ticks (n INT);
EXECUTE IMMEDIATE 'FOR i IN 1 TO 3 DO INSERT INTO ticks VALUES (:i); END FOR;';
CREATE PROCEDURE forget(n INT) RETURNS STRING AS 'DELETE FROM ticks WHERE n = :n';
CALL forget(2);
SELECT SUM(n) FROM ticks;
--> 4

-- case: an overload that a default would make ambiguous is refused
-- source: https://docs.snowflake.com/en/developer-guide/udf-stored-procedure-arguments
CREATE PROCEDURE p(a INT, b STRING DEFAULT 'x') RETURNS INT AS BEGIN RETURN 2; END;
CREATE PROCEDURE p(a INT) RETURNS INT AS BEGIN RETURN 1; END;
--! ambiguous
CREATE PROCEDURE p(a INT, b DATE DEFAULT NULL) RETURNS INT AS BEGIN RETURN 1; END;
--! ambiguous
CREATE PROCEDURE p(a STRING) RETURNS INT AS BEGIN RETURN 1; END;
CREATE OR REPLACE PROCEDURE p(a INT, b STRING DEFAULT 'y') RETURNS INT AS BEGIN RETURN 3; END;
CALL p(1);
--> 3

-- case: a common table expression is refused on either side of an anonymous procedure
WITH c AS (SELECT 1), p AS PROCEDURE () RETURNS INT AS 'BEGIN RETURN 1; END' CALL p();
--! common table expression beside
WITH p AS PROCEDURE () RETURNS INT AS 'BEGIN RETURN 1; END', c AS (SELECT 1) CALL p();
--! common table expression beside
WITH c AS (SELECT 1 AS procedure) SELECT * FROM c;
--> 1
