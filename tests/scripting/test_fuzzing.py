"""Whatever the text, the splitter loses nothing, and a block parses or fails with an error of its own."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.settings import Settings
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.syntax.scanner import scan
from snowpond.engine.syntax.splitter import split

BLOCKS = [
    "DECLARE x INT DEFAULT 1 ; e EXCEPTION ( -20001 , 'a;b' ) ; BEGIN IF ( x > 0 ) THEN RAISE e ; ELSEIF ( x < 0 ) THEN"
    " NULL ; ELSE x := CASE WHEN x = 1 THEN 2 END ; END IF ; EXCEPTION WHEN e OR OTHER CONTINUE THEN"
    " RETURN SQLERRM ; END",
    "DECLARE c CURSOR FOR SELECT ? AS n ; r RESULTSET := ( SELECT 1 AS end ) ; y INT ; BEGIN OPEN c USING ( 1 ) ;"
    " FETCH c INTO y ; FOR q IN r DO CLOSE c ; END FOR ; SELECT 2 INTO : y ; RETURN TABLE ( r ) ; END",
    "BEGIN LET x := 0.5 ; FOR i IN REVERSE 1 TO 2 LOOP CASE ( i ) WHEN 1 THEN BREAK far ; ELSE CONTINUE ; END CASE ;"
    " END LOOP far ; REPEAT BEGIN NULL ; END ; UNTIL ( TRUE ) END REPEAT ; WHILE ( FALSE ) DO NULL ; END WHILE ; END",
    "DECLARE p PROCEDURE ( n INT ) RETURNS INT AS BEGIN RETURN n ; END ; name TEXT ; BEGIN name := $$;$$ ;"
    " CALL p ( 1 ) INTO : name ; BEGIN TRANSACTION ; ASYNC ( EXECUTE IMMEDIATE 'COMMIT' ) ; AWAIT ALL ; END",
]
WORDS = sorted({word for block in BLOCKS for word in block.split()} | {"'", '"', "$$", "--", "/*", "*/", "\n", "@s/"})


@st.composite
def damaged_blocks(draw):
    words = draw(st.sampled_from(BLOCKS)).split()
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(1, len(words)))
        words[start : start + draw(st.sampled_from([0, 1, 2, 99]))] = draw(st.lists(st.sampled_from(WORDS), max_size=2))
    return " ".join(words)


soups = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map(" ".join)


@pytest.fixture(scope="module")
def session():
    with Engine(Settings()) as engine:
        session = engine.connect()
        session.execute("ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 1")
        yield session


def lexemes(text):
    return [text[start:end] for _, start, end in scan(text) if text[start:end] != ";"]


@settings(max_examples=300)
@given(damaged_blocks() | soups | st.text())
def test_the_splitter_drops_only_semicolons_blanks_and_comments(script):
    assert [lexeme for piece in split(script) for lexeme in lexemes(piece.text)] == lexemes(script)


@given(st.lists(st.sampled_from([*BLOCKS, "BEGIN", "SELECT CASE WHEN a THEN ';' END", "END", "SELECT t.begin"])))
def test_statements_come_back_as_they_were_joined(statements):
    assert list(split(";\n".join(statements))) == [(text, line) for line, text in enumerate(statements, 1)]


@pytest.mark.parametrize("block", BLOCKS)
def test_the_undamaged_blocks_run(session, block):
    assert len(list(session.execute(block).rows())) == 1


@settings(max_examples=1000)
@given(damaged_blocks() | soups.map("BEGIN {} END".format) | soups.map("CALL p({})".format))
def test_a_damaged_block_gives_a_result_or_a_clear_error(session, text):
    try:
        session.execute(text)
    except SqlError as error:
        assert not error.is_a(Condition.INTERNAL)
    session.transactions.roll_back()
