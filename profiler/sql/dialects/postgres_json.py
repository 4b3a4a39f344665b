"""Whether PostgreSQL will take a text as JSONB. Before version 16 it can only try, and fail the query."""

from __future__ import annotations

_DEEPEST = 12
_HEX = "[0-9a-fA-F]"
# JSONB has no place for \u0000, or for half of a surrogate pair.
_UNIT = (
    f"(?:[1-9a-cA-CefEF]{_HEX}{{3}}|[dD][0-7]{_HEX}{{2}}|0[1-9a-fA-F]{_HEX}{{2}}|00[1-9a-fA-F]{_HEX}|000[1-9a-fA-F])"
)
_ESCAPE = rf'\\(?:["\\/bfnrt]|u{_UNIT}|u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}})'
_STRING = rf'"(?:[^"\\\x01-\x1f]|{_ESCAPE})*"'
# Strings become \x01, and then objects and lists become \x02, from the inside out.
_VALUE = r" *(?:[\x01\x02]|-?(?:0|[1-9][0-9]*)(?:[.][0-9]+)?(?:[eE][-+]?[0-9]{1,3})?|true|false|null) *"
_PAIR = rf" *\x01 *:{_VALUE}"
_NESTED = rf"[{{](?:{_PAIR}(?:,{_PAIR})*| *)[}}]|\[(?:{_VALUE}(?:,{_VALUE})*| *)\]"


def has_valid_escapes(text: str) -> str:
    return rf"(strpos({text}, '\u') = 0 OR {text} ~ '^(?:[^\\]|{_ESCAPE})*$')"


def is_valid_json(text: str) -> str:
    """Of an object or a list."""
    outline = rf"translate(regexp_replace({text}, '{_STRING}', chr(1), 'g'), E'\t\n\r', '   ')"
    for _ in range(_DEEPEST):
        outline = f"regexp_replace({outline}, '{_NESTED}', chr(2), 'g')"
    return f"strpos({text}, chr(1)) + strpos({text}, chr(2)) = 0 AND btrim({outline}) = chr(2)"
