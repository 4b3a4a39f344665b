"""A user's own SQL: what it names, and whether it is one expression and nothing more."""

from __future__ import annotations

import re
from collections.abc import Callable

from profiler.model.table import Column, Table

_TOKEN = re.compile(
    r"""(?P<text>'(?:[^']|'')*')|"(?P<quoted>(?:[^"]|"")*)"|`(?P<ticked>[^`]*)`|(?P<word>[^\W\d][\w.]*)|--|/\*|\S"""
)
# After any of these, engines disagree about where a text ends.
_DOUBTFUL = re.compile(r"""[\\$#]|//|'''|\"\"\"""")
# A read-only session does not stop these everywhere.
_SIDE_EFFECTS = re.compile(r"(?i)(.*\.)?(nextval|setval|dblink.*|set_config|lo_.*port|pg_(terminate|cancel)_backend)")


def objection(sql: str) -> str | None:
    """Why it may not be put inside a query. What passes cannot end that query, or begin another."""
    depth = 0
    for token in _TOKEN.finditer(sql):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == ";" or (";" in token[0] and _DOUBTFUL.search(sql)):
            return "it must be one expression, with no semicolon"
        if token[0] in ("--", "/*"):
            return "it may not hold a comment"
        if token[0] in "'\"`" or depth < 0:
            return "its quotes or brackets do not pair up"
        if _SIDE_EFFECTS.fullmatch(_name(token)) or sql[token.start() :].lower().startswith("system$"):
            return f"it may only read, and {_name(token)} can change things"
    return "its quotes or brackets do not pair up" if depth else None


def columns_in(sql: str, table: Table) -> list[Column]:
    """Those that it may name. A word of the language that is also a column's name counts too."""
    found = (_column(token, table) for token in _TOKEN.finditer(sql))
    return list(dict.fromkeys(filter(None, found)))


def with_fields(sql: str, table: Table, value: Callable[[str], str]) -> str:
    """With the `value` of each field in place of its path. The engine knows the other columns by their names."""

    def spelled(token: re.Match[str]) -> str:
        column = _column(token, table)
        return f"({value(column.name)})" if column and column.path else token[0]

    return _TOKEN.sub(spelled, sql)


def _name(token: re.Match[str]) -> str:
    return token["word"] or token["ticked"] or (token["quoted"] or "").replace('""', '"')


def _column(token: re.Match[str], table: Table) -> Column | None:
    name = _name(token)
    found = name and (table.find(name) or table.find(name.removeprefix("t.")) or table.find(name.partition(".")[0]))
    return table.by_name[found] if found else None
