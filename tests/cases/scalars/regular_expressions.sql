-- The REGEXP_ functions.

-- case: parameters switch case, lines and dots
SELECT RLIKE('A', 'a', 'ci'), RLIKE('A', 'a', 'ic'), REGEXP_LIKE('a\nb', 'a.b'), REGEXP_LIKE('a\nb', 'a.b', 's'), REGEXP_COUNT('a\na', '^a$', 1, 'm'),
    'ab' NOT RLIKE 'a|ab', 'a1' REGEXP '[[:alpha:]]\\d';
--> true | false | false | true | 2 | false | true
SELECT RLIKE('a', 'a', 'x');
--! Invalid parameter value

-- case: an empty pattern finds nothing, and an empty group finds every gap
SELECT REGEXP_COUNT('ab', ''), REGEXP_REPLACE('ab', '', '-'), REGEXP_SUBSTR('ab', ''), '' RLIKE '', REGEXP_REPLACE('aé', '()', '-');
--> 0 | ab | NULL | true | -a-é-

-- case: a NULL argument gives NULL
SELECT REGEXP_COUNT(NULL, 'a'), REGEXP_SUBSTR('a', NULL), REGEXP_INSTR('a', 'a', NULL), REGEXP_REPLACE('a', 'a', NULL), REGEXP_REPLACE('a', 'a', 'b', 1, NULL),
    RLIKE('a', 'a', NULL), REGEXP_SUBSTR_ALL(NULL, 'a'), REGEXP_INSTR(NULL, 'a');
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

-- case: REGEXP_INSTR counts characters to the start or the end of a match
SELECT REGEXP_INSTR(s, '\\d+'), REGEXP_INSTR(s, '\\d+', 5), REGEXP_INSTR(s, '\\d+', 1, 2, 1), REGEXP_INSTR(s, '\\d+', 1, 3, 1), REGEXP_INSTR(s, '\\d+', 1, 4),
    REGEXP_INSTR(s, '(\\w)=(\\d+)', 1, 2, 0, 'e', 2), REGEXP_INSTR(s, '(\\w)=(\\d+)', 1, 2, 1, 'e'), REGEXP_INSTR(s, '=', 1, 1, 0, 'e')
  FROM (SELECT 'é=1 b=22 c=3' s);
--> 3 | 7 | 9 | 13 | 0 | 12 | 11 | 2

-- case: all matches as an array
SELECT REGEXP_SUBSTR_ALL(s, '\\w\\d'), REGEXP_SUBSTR_ALL(s, '\\w\\d', 2), REGEXP_EXTRACT_ALL(s, '(\\w)(\\d)', 1, 2, 'e', 2), REGEXP_SUBSTR_ALL(s, 'z')
  FROM (SELECT 'a1 b2 c3' s);
--> ["a1", "b2", "c3"] | ["b2", "c3"] | ["2", "3"] | []

-- case: a group that the pattern does not have gives NULL
SELECT REGEXP_SUBSTR_ALL('xy', '(x)y', 1, 1, 'e', 2), REGEXP_SUBSTR('xy', column1, 1, 1, 'e', 2) FROM VALUES ('(x)y');
--> NULL | NULL

-- case: patterns and occurrences can come from the row
CREATE TABLE t (p TEXT, n INT);
INSERT INTO t VALUES ('(o)n', 0), ('o', 2), ('', 1), ('o', 9);
SELECT REGEXP_REPLACE('on on', p, '<\\0>', 1, n), REGEXP_SUBSTR('on on', p, 1, 1, 'e'), REGEXP_COUNT('on on', p) FROM t;
--> <on> <on> | o | 2
--> on <o>n | o | 2
--> on on | NULL | 0
--> on on | o | 2

-- case: patterns that Snowflake does not take
SELECT 'a' RLIKE '(a';
--! Invalid regular expression
SELECT REGEXP_SUBSTR('ab', '(?:a)b');
--! Invalid regular expression
SELECT REGEXP_SUBSTR('<a><b>', '<.*?>');
--! non-greedy
SELECT REGEXP_SUBSTR('a', 'a', 0);
--! Position must be positive

-- case: of the matches that start first, the longest wins
-- source: https://docs.snowflake.com/en/sql-reference/functions-regexp (patterns are POSIX ERE)
SELECT REGEXP_REPLACE('Acme Incorporated', ' (Inc|Incorporated)', ''), REGEXP_SUBSTR('5 January', 'Jan|January');
--> Acme | January
SELECT REGEXP_COUNT('aaaa', 'a|aa'), REGEXP_SUBSTR('ab', 'a?(ab)?'), REGEXP_SUBSTR('xabc', '.*(abc|b)');
--> 2 | ab | xabc
SELECT REGEXP_INSTR('é JANUARY', 'jan|january', 1, 1, 1, 'i'), REGEXP_INSTR('-abcd', '-(a|abc)(.)', 1, 1, 0, 'e', 2);
--> 10 | 5
SELECT ARRAY_TO_STRING(REGEXP_SUBSTR_ALL('1km 2k', '[0-9](k|km)', 1, 1, 'e'), '+');
--> km+k
SELECT REGEXP_REPLACE('ab ab ab', '(a|ab)', '<\\1>', 1, column1) FROM VALUES (0), (2) ORDER BY column1;
--> <ab> <ab> <ab>
--> ab <ab> ab
SELECT REGEXP_REPLACE('ab ab', 'a|ab', '\\\\', 1, 1), REGEXP_SUBSTR(NULL, 'a|ab'), REGEXP_SUBSTR('x', 'a|ab');
--> \ ab | NULL | NULL
SELECT REGEXP_SUBSTR('January', column2) FROM VALUES (1, 'Jan|January'), (2, 'J.n'), (3, ''), (4, NULL) ORDER BY column1;
--> January
--> Jan
--> NULL
--> NULL
SELECT REGEXP_REPLACE('ab', 'a|ab', '\\1');
--! Invalid replacement string
SELECT REGEXP_SUBSTR('ab', '(a|ab');
--! Invalid regular expression
