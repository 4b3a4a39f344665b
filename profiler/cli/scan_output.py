"""Run a scan for the command line, and deliver its reports."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from profiler.api.scan import scan
from profiler.cli.output import progress_bar, tell, terminal, write
from profiler.model import wording
from profiler.model.errors import UsageError
from profiler.report.escaping import visible_sql
from profiler.report.formats import DRY_RUN_HEADING, check_destination, choose_format
from profiler.report.outline import Outline

MOST_FAILURES = 10


def run_scan(
    sources: Sequence[str], options: Mapping[str, Any], format: str | None, files: Sequence[Path], verbose: bool
) -> int:
    """Returns the exit code."""
    files = list(dict.fromkeys(files))
    if format and len(files) > 1:
        raise UsageError("With more than one --out, leave out --format: each file's suffix chooses its own.")
    destinations: Sequence[Path | None] = files or [None]
    formats = {out: choose_format(format, out) for out in destinations}
    for file in files:
        check_destination(file)
    with progress_bar() as progress:
        result = scan(*sources, progress=progress, **options)
    outline = Outline(result)
    if options.get("dry_run"):
        statements = [f"{visible_sql(sql)};" for sql in sorted(result.withheld)]
        for out in formats:
            write("\n\n".join([DRY_RUN_HEADING, *statements]) + "\n", out)
        _tell_failures(outline.failures)
        return 2 if outline.failures else 0
    is_printed = formats.get(None) == "terminal"
    if not is_printed:
        for out, name in formats.items():
            write(result.report(name, verbose=verbose), out)
    elif outline.scanned:
        from profiler.report.terminal import print_report

        print_report(result, terminal(), verbose)
    is_on_screen = is_printed and outline.scanned and sys.stdout.isatty()
    if not is_on_screen:
        for note in result.notes:  # such as an alert that was not delivered, which nobody would find in a file
            tell(note)
    if files:
        tell(f"{outline.headline} The report is in {wording.listed([str(file) for file in files])}.")
    if not is_on_screen:
        _tell_failures(outline.failures)
    return result.exit_code()


def _tell_failures(failures: Sequence[str]) -> None:
    for failure in failures[:MOST_FAILURES]:
        tell(f"dqprofile: {failure}")
    if len(failures) > MOST_FAILURES:
        tell(f"dqprofile: and {len(failures) - MOST_FAILURES:,} more; --format json lists them all.")
