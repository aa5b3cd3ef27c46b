"""Queries, DML and expressions as sqlglot trees. Trees are shared between threads, so nothing may change one."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import count

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ErrorLevel, ParseError
from sqlglot.tokenizer_core import Token, TokenType

from snowpond.engine.base.errors import Condition, Position, SqlError, unsupported
from snowpond.engine.base.types import SqlType, named_type
from snowpond.engine.syntax.grouping_sets import with_bracketed_members
from snowpond.engine.syntax.nesting import CLOSERS, DEEPEST_NESTING, OPENERS, refuse_long_chains, too_deep
from snowpond.engine.syntax.tokens import SNOWFLAKE, STRINGS, position_in, tokenize, word_of

NULLS_PLACED = "nulls placed"
FROM_FIRST, FROM_LAST = "from first", "from last"
"""Marks for what sqlglot's tree would not tell: see `is_marked`."""

_AFTER_SELECT_LIST = frozenset(
    {"FROM", "WHERE", "GROUP BY", "HAVING", "QUALIFY", "ORDER BY", "LIMIT", "UNION", "INTERSECT", "EXCEPT", "MINUS"}
)
_QUANTIFIED_LIKE = frozenset({"LIKE ANY", "LIKE ALL", "ILIKE ANY", "ILIKE ALL"})
# sqlglot gives these a grammar of their own, though Snowflake calls them like any other function.
_PLAIN_CALLS = frozenset(
    {"ARG_MAX", "ARG_MIN", "CEIL", "CHR", "DATE_PART", "DECODE", "FLOOR", "INITCAP", "JSON_OBJECT", "LISTAGG"}
    | {"MAX_BY", "MIN_BY", "NORMALIZE", "OBJECT_CONSTRUCT_KEEP_NULL", "STRING_AGG", "SUBSTR"}
)
_UNRESERVED = frozenset(
    {TokenType.CUBE, TokenType.FETCH, TokenType.LIMIT, TokenType.LOCK, TokenType.OFFSET, TokenType.ROLLUP}
    | {TokenType.TOP, TokenType.WINDOW, TokenType.XOR}
)
_ALSO_NAMES = frozenset(
    {TokenType.ARRAY, TokenType.FILE, TokenType.INTERVAL, TokenType.LIST, TokenType.MAP, TokenType.NULLABLE}
    | {TokenType.OBJECT, TokenType.RANGE, TokenType.STRUCT, TokenType.UNKNOWN}
)
_AFTER_INTERVAL = STRINGS | {
    TokenType.NUMBER,
    TokenType.L_PAREN,
    TokenType.PARAMETER,
    TokenType.PLACEHOLDER,
    TokenType.COLON,
}
_BEFORE_OPERAND = frozenset(
    {"SELECT", "WHERE", "GROUP BY", "ORDER BY", "PARTITION BY", "AND", "OR", "WHEN", "THEN", "ELSE"}
    | {"(", "[", ",", "||", "=", "<>", "!=", "<", "<=", ">", ">="}
)
_STATEMENT_STARTS = frozenset(
    {"ALTER", "CALL", "COPY", "CREATE", "DELETE", "DROP", "EXECUTE", "GRANT", "INSERT", "MERGE", "REVOKE", "SELECT"}
    | {"SHOW", "TRUNCATE", "UPDATE", "USE"}
)
_SIDES = ("BOTH", "LEADING", "TRAILING")
_NTH_VALUE_FROM = {
    f") {mark.upper()} {after}": mark for mark in (FROM_FIRST, FROM_LAST) for after in ("OVER", "IGNORE", "RESPECT")
}
# For messages, where sqlglot's key or its spelling of the part is not what was written.
_CLAUSE_NAMES = {
    "source": "BY SOURCE", "rollup": "WITH ROLLUP", "cube": "WITH CUBE", "totals": "WITH TOTALS", "exclude": "EXCLUDE",
    "default": "ON CONVERSION ERROR", "format": "FORMAT", "unnest": "UNNEST", "cluster": "CLUSTER BY",
    "hints": "A table hint", "with_fill": "WITH FILL",
}  # fmt: skip
_PLACE_NAMES: dict[type[exp.Expr], str] = {
    exp.Ordered: "ORDER BY", exp.Order: "ORDER BY", exp.Group: "GROUP BY", exp.WindowSpec: "a window frame",
    exp.When: "MERGE", exp.CTE: "WITH", exp.TryCast: "TRY_CAST", exp.TableSample: "SAMPLE",
}  # fmt: skip

# sqlglot would log the text of a statement that it cannot read, which may hold a password.
logging.getLogger("sqlglot").addFilter(lambda record: "contains unsupported syntax" not in str(record.msg))


def parse(tokens: Sequence[Token], text: str, dialect: Dialect = SNOWFLAKE) -> exp.Expr:
    """Parse some of the tokens of `text`.

    Calls stay `exp.Anonymous`, with the name and arguments that were written: sqlglot's own function nodes merge
    functions that differ, and reorder or drop arguments.
    """
    refuse_long_chains(tokens, text)
    try:
        trees = dialect.parser().parse(with_bracketed_members(list(_marked(tokens, text, dialect))), text)
    except ParseError as error:
        raise _syntax_error(error) from error
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:  # sqlglot, on some malformed input
        raise SqlError("Syntax error", Condition.SYNTAX) from error
    if len(trees) != 1 or trees[0] is None:
        raise SqlError("Syntax error: expected one statement", Condition.SYNTAX)
    for select in trees[0].find_all(exp.Select):
        _note_spellings(select, tokens, text)
    trees[0].meta["source"] = text
    return trees[0]


def parse_expression(tokens: Sequence[Token], text: str, dialect: Dialect = SNOWFLAKE) -> exp.Expr:
    """Parse an expression. The parentheses keep a leading word such as `comment` from starting a statement."""
    opener, closer = Token(TokenType.L_PAREN, "("), Token(TokenType.R_PAREN, ")", tokens[-1].line, tokens[-1].col)
    tree = parse([opener, *tokens, closer], text, dialect)
    return tree.this if isinstance(tree, exp.Paren) else tree


@lru_cache(maxsize=1024)
def stored_query(text: str) -> exp.Expr:
    """The tree of a query that the catalog keeps as text."""
    return parse(tokenize(text), text)


@lru_cache(maxsize=1024)
def stored_expression(text: str) -> exp.Expr:
    return parse_expression(tokenize(text), text)


def nesting_change(token: Token) -> int:
    return (token.token_type in OPENERS) - (token.token_type in CLOSERS)


def position_of(node: exp.Expr) -> Position | None:
    """Where `node` starts in its statement, as far as sqlglot knows."""
    text = node.root().meta.get("source")
    starts = [start for part in node.walk() if (start := part.meta.get("start")) is not None]
    return position_in(text, min(starts)) if text and starts else None


@contextmanager
def located(node: exp.Expr) -> Iterator[None]:
    """An error in the block is at `node`, unless it knows better."""
    try:
        yield
    except SqlError as error:
        error.at(error.position or position_of(node))
        raise


def is_marked(node: exp.Expr, mark: str) -> bool:
    return mark in (node.comments or ())


def is_word(node: exp.Expr, word: str) -> bool:
    """Whether `node` is this keyword, which sqlglot may have taken for a column."""
    is_bare = isinstance(node, exp.Column) and not node.table and not node.this.args.get("quoted")
    return (is_bare or isinstance(node, exp.Var)) and node.name.upper() == word


def conjuncts(node: exp.Expr) -> list[exp.Expr]:
    """The conditions that AND joins."""
    nodes = node.walk(bfs=False, prune=lambda part: not isinstance(part, exp.And | exp.Paren))
    return [part for part in nodes if not isinstance(part, exp.And | exp.Paren)]


def without(node: exp.Expr, *keys: str) -> exp.Expr:
    """A copy of `node` that lacks these parts."""
    copy = node.copy()
    for key in keys:
        copy.set(key, None)
    copy.meta["source"] = node.root().meta.get("source")
    return copy


def spelling(node: exp.Expr) -> str:
    """`node` as SQL, for column names and messages."""
    return node.meta.get("spelling") or node.sql(dialect=SNOWFLAKE, comments=False, unsupported_level=ErrorLevel.IGNORE)


def call_name(node: exp.Anonymous) -> str:
    return node.name.rstrip().upper()


def inside_lateral(item: exp.Expr) -> exp.Expr:
    """The `x` of `LATERAL x`, `TABLE(x)` or `LATERAL TABLE(x)`."""
    inner: exp.Expr = item.this.this if isinstance(item.this, exp.TableFromRows) else item.this
    return inner


def only(node: exp.Expr, *understood: str) -> None:
    """Refuse whatever else `node` holds, so that no clause is ever dropped."""
    for key, value in node.args.items():
        if value and key not in understood:
            raise unsupported(f"{_clause_name(key, value)} {_place_of_clauses(node)}")


def data_type(node: exp.Expr) -> SqlType:
    if not isinstance(node, exp.DataType) or not isinstance(node.this, exp.DType):
        raise unsupported(f"The data type {spelling(node)}")
    sizes = [size.this for size in node.expressions]
    if not all(isinstance(size, exp.Literal) and size.is_int for size in sizes):
        raise unsupported(f"The structured type {spelling(node)}")
    name = str(node.args["kind"]).upper() if node.this is exp.DType.USERDEFINED else node.this.name
    return named_type(name, [int(size.name) for size in sizes])


def _clause_name(key: str, value: object) -> str:
    part = value[0] if isinstance(value, list) else value
    written = spelling(part).strip()[:60] if isinstance(part, exp.Expr) else ""
    return _CLAUSE_NAMES.get(key) or written or key.strip("_").replace("_", " ").upper()


def _place_of_clauses(node: exp.Expr) -> str:
    if isinstance(node, exp.Table | exp.Subquery | exp.Lateral | exp.TableFromRows) and node.this:
        return f"on {spelling(node.this)[:60]}"
    return f"in {_PLACE_NAMES.get(type(node), node.key.upper())}"


def _marked(tokens: Sequence[Token], text: str, dialect: Dialect) -> Iterator[Token]:
    """Copies of the tokens that need a word in sqlglot's ear, and the rest as they are."""
    callees: list[str] = []
    positions = count(1)
    resume, connect_by_depth = 0, None
    for index, token in enumerate(tokens):
        kind = token.token_type
        if index < resume:
            continue
        if kind is TokenType.CONNECT_BY:
            connect_by_depth = len(callees)
        elif connect_by_depth == len(callees):  # there, a comma means AND
            if kind is TokenType.COMMA:
                token = Token(TokenType.AND, "AND", token.line, token.col, token.start, token.end)
            elif kind in CLOSERS or word_of(token) in _AFTER_SELECT_LIST:
                connect_by_depth = None
        if kind in OPENERS or kind is TokenType.CASE:
            callees.append(word_of(tokens[index - 1]) if index else "")
            if len(callees) > DEEPEST_NESTING:
                raise too_deep(f"{DEEPEST_NESTING} levels", token, text)
        elif kind in CLOSERS or kind is TokenType.END:
            callee = callees.pop() if callees else ""
            if kind is TokenType.R_PAREN and callee not in ("IDENTIFIER", "TABLE"):
                token = _copy(token, token.text, [exp.SQLGLOT_ANONYMOUS])
            if callee == "NTH_VALUE" and (mark := _NTH_VALUE_FROM.get(_words(tokens, index, 4))):
                token.comments.append(mark)
                resume = index + 3
        elif kind is TokenType.PLACEHOLDER:  # `?` becomes `:n`, since a tree does not keep the order of its text
            yield Token(TokenType.COLON, ":", token.line, token.col, token.start, token.end)
            token = Token(TokenType.NUMBER, str(next(positions)), token.line, token.col, token.start, token.end)
        elif kind is TokenType.FROM and callees[-1:] == ["DATE_PART"] and _words(tokens, index - 2, 1) == "(":
            token = Token(TokenType.COMMA, ",", token.line, token.col, token.start, token.end)
        elif callees[-1:] == ["TRIM"] and dialect is SNOWFLAKE and (parts := _trim_arguments(tokens, index)):
            yield from (Token(type_, word, token.line, token.col, token.start, token.end) for type_, word in parts)
            continue
        elif kind is TokenType.PLUS and dialect is SNOWFLAKE and _converts_to_number(tokens, index):
            yield (token := Token(TokenType.DASH, "-", token.line, token.col, token.start, token.end))
        elif (kind in _UNRESERVED and _is_plain_name(tokens, index)) or (
            kind in _ALSO_NAMES and dialect is SNOWFLAKE and _is_name_and_no_type(tokens, index)
        ):
            token = Token(TokenType.VAR, token.text, token.line, token.col, token.start, token.end)
        elif kind is TokenType.HEX_STRING and text[token.start] == "0":
            raise unsupported(f"The hexadecimal number 0x{token.text}", f"For a BINARY, write X'{token.text}'.")
        elif kind is TokenType.TIMESTAMP and _words(tokens, index + 1, 1) == "WITHOUT":  # whatever TIMESTAMP means
            token = Token(TokenType.TIMESTAMPNTZ, token.text, token.line, token.col, token.start, token.end)
        elif kind is TokenType.TIME and _words(tokens, index + 1, 3) == "WITHOUT TIME ZONE":
            resume = index + 4
        elif kind is TokenType.PIPE_GT:  # BigQuery's, which sqlglot takes in any dialect
            raise unexpected(token, text)
        elif callees[-1:] == ["MATCH_RECOGNIZE"] and _words(tokens, index - 2, 2) == "SKIP TO":
            if word_of(token) not in ("NEXT", "FIRST", "LAST"):
                yield Token(TokenType.VAR, "LAST", token.line, token.col, token.start, token.end)
        elif "MATCH_RECOGNIZE" in callees and (name := _with_running_or_final(tokens, index)):
            token, resume = Token(TokenType.VAR, name, token.line, token.col, token.start, token.end), index + 2
        elif kind is TokenType.WITH and dialect is SNOWFLAKE and _words(tokens, index - 1, 3) == ") WITH ORDINALITY":
            raise unsupported("WITH ORDINALITY")  # sqlglot would drop it
        elif kind is TokenType.NOT and dialect is SNOWFLAKE and _words(tokens, index + 1, 2) in _QUANTIFIED_LIKE:
            # sqlglot reads `NOT x LIKE ANY (...)`, and PostgreSQL means something else by it.
            raise unsupported(f"NOT {_words(tokens, index + 1, 2)}", "Write NOT x LIKE ANY (...), as Snowflake does.")
        elif kind is TokenType.SELECT:
            token = _copy(token, token.text, [str(index)])
        elif kind is TokenType.ALL and _words(tokens, index - 1, 4) in ("UPDATE ALL BY NAME", "INSERT ALL BY NAME"):
            token, resume = Token(TokenType.STAR, "*", token.line, token.col, token.start, token.end), index + 3
        elif kind is TokenType.VAR or kind is TokenType.FIRST:
            word = token.text.upper()
            if word in _PLAIN_CALLS and _is_called(tokens, index):
                token = _copy(token, token.text + " ", [])
            elif word in ("FIRST", "LAST") and word_of(tokens[index - 1]) == "NULLS":
                token = _copy(token, token.text, [NULLS_PLACED])
            elif word == "RESAMPLE" and _words(tokens, index, 3) == "RESAMPLE ( USING":
                raise unsupported("RESAMPLE")
        yield token


def _trim_arguments(tokens: Sequence[Token], index: int) -> list[tuple[TokenType, str]]:
    """What makes `TRIM(LEADING a FROM b)` into `TRIM(leading => a, of => b)`."""
    before, word, after = (_words(tokens, index + offset, 1) for offset in (-1, 0, 1))
    if word == "FROM" and before != "DISTINCT":
        blank = [(TokenType.STRING, " ")] if before in ("(", *_SIDES) else []
        return [*blank, (TokenType.COMMA, ","), (TokenType.VAR, "of"), (TokenType.FARROW, "=>")]
    is_side = before == "(" and word in _SIDES and after not in (",", ")")
    return [(TokenType.VAR, word), (TokenType.FARROW, "=>")] if is_side else []


def _with_running_or_final(tokens: Sequence[Token], index: int) -> str | None:
    """`FINAL LAST(x)` is read as a call of a function whose name is both words."""
    is_before_call = _is_called(tokens, index + 1) and tokens[index + 1].token_type in (TokenType.VAR, TokenType.FIRST)
    return _words(tokens, index, 2) if is_before_call and word_of(tokens[index]) in ("RUNNING", "FINAL") else None


def _converts_to_number(tokens: Sequence[Token], index: int) -> bool:
    """Whether this is a unary plus that sqlglot must not drop. Two minus signs do what it does."""
    is_needed = index + 1 < len(tokens) and tokens[index + 1].token_type not in (TokenType.NUMBER, TokenType.INTERVAL)
    return is_needed and _words(tokens, index - 1, 1) in _BEFORE_OPERAND


def _is_plain_name(tokens: Sequence[Token], index: int) -> bool:
    """Whether a word that only sqlglot reserves stands where a column does."""
    before, after = _words(tokens, index - 1, 1), _words(tokens, index + 1, 1)
    starts_clause = index + 1 < len(tokens) and after in ("", "(", "$", ":", "?")
    return "." in (before, after) or (before in _BEFORE_OPERAND and not starts_clause)


def _is_name_and_no_type(tokens: Sequence[Token], index: int) -> bool:
    """Whether a type's name is a column or a key, as in `interval - 1`, `range < 5` and `v:unknown`."""
    before, kind = _words(tokens, index - 1, 1), tokens[index].token_type
    if kind is TokenType.UNKNOWN:
        return before in (":", ".")
    after = tokens[index + 1].token_type if index + 1 < len(tokens) else None
    is_operand = after not in _AFTER_INTERVAL if kind is TokenType.INTERVAL else after is TokenType.LT
    return is_operand and before not in ("::", "AS")


def _is_inner_from(tokens: Sequence[Token], index: int) -> bool:
    """IS DISTINCT FROM, and the FROM FIRST and FROM LAST of NTH_VALUE."""
    return _words(tokens, index - 1, 2) == "DISTINCT FROM" or _words(tokens, index - 1, 4) in _NTH_VALUE_FROM


def _words(tokens: Sequence[Token], first: int, length: int) -> str:
    return " ".join(map(word_of, tokens[max(first, 0) : first + length]))


def _is_called(tokens: Sequence[Token], index: int) -> bool:
    return index + 1 < len(tokens) and tokens[index + 1].token_type is TokenType.L_PAREN


def _copy(token: Token, text: str, comments: list[str]) -> Token:
    return Token(token.token_type, text, token.line, token.col, token.start, token.end, comments)


def _note_spellings(select: exp.Select, tokens: Sequence[Token], text: str) -> None:
    """Keep the text of each unnamed result column, which is its name."""
    mark = next((comment for comment in select.comments or () if comment.isdigit()), None)
    if mark is None or all(isinstance(item, exp.Alias | exp.Column | exp.Star) for item in select.expressions):
        return
    index = int(mark) + 1
    while index < len(tokens) and (word := word_of(tokens[index])) in ("DISTINCT", "ALL", "TOP"):
        index += 2 if word == "TOP" else 1
    for item in select.expressions:
        first, depth = index, 0
        while index < len(tokens) and (depth := depth + nesting_change(tokens[index])) >= 0:
            word = word_of(tokens[index])
            if depth == 0 and (word == "," or (word in _AFTER_SELECT_LIST and not _is_inner_from(tokens, index))):
                break
            index += 1
        if first < index:
            item.meta["spelling"] = text[tokens[first].start : tokens[index - 1].end + 1]
        index += 1


def unexpected(token: Token | None, text: str, expected: str = "") -> SqlError:
    wanted = f", expected {expected}" if expected else ""
    if token is None:
        return SqlError(f"Syntax error: unexpected end of statement{wanted}", Condition.SYNTAX)
    # A string may be a password.
    found = "string" if token.token_type in STRINGS else f"'{token.text}'"
    hint = _semicolon_hint(word_of(token))
    return SqlError(f"Syntax error: unexpected {found}{wanted}", Condition.SYNTAX, hint=hint).at(
        position_in(text, token.start)
    )


def _semicolon_hint(word: str) -> str | None:
    return f"If {word} starts another statement, put a semicolon before it." if word in _STATEMENT_STARTS else None


def _syntax_error(error: ParseError) -> SqlError:
    detail = error.errors[0] if error.errors else {}
    near = detail.get("highlight") or ""
    position = Position(detail.get("line") or 1, max((detail.get("col") or 0) - len(near), 0))
    return SqlError(
        f"Syntax error: unexpected '{near[:60]}'" if near else "Syntax error",
        Condition.SYNTAX,
        hint=_semicolon_hint(near.upper()),
    ).at(position)
