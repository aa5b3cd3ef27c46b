"""Facts about a tree are typed marks. sqlglot's untyped `meta` stays in the two places that wrap it."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]
WRAPPERS = ("engine/duck/marks.py", "engine/syntax/")


def test_meta_is_used_only_by_its_wrappers():
    sources = (path for folder in ("app", "engine", "proxy", "scheduler") for path in (ROOT / folder).rglob("*.py"))
    uses = [
        f"{path.relative_to(ROOT).as_posix()}:{node.lineno}"
        for path in sources
        if "meta" in (text := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Attribute) and node.attr in ("meta", "_meta", "meta_get")
    ]
    assert uses
    assert [use for use in uses if not use.startswith(WRAPPERS)] == []
