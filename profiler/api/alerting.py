"""Send a scan's alerts, and say what came of it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from profiler.config.spec import Route, Spec
from profiler.config.values import BadValue, expanded
from profiler.model.errors import UsageError
from profiler.model.result import ScanResult, TableResult
from profiler.model.wording import counted
from profiler.report.alerts.courier import Courier
from profiler.state.alerts import EVERY_TABLE, Alert, active_alerts, is_routed, once_each

if TYPE_CHECKING:
    from profiler.state.outbox import Outbox


def check_routes(routes: Sequence[Route]) -> None:
    """A secret that is missing should show on the first run, not on the day of the first incident."""
    for number, route in enumerate(routes, start=1):
        try:
            expanded(route.url + (route.token or ""))
        except BadValue as error:
            raise UsageError(f"--alert: {_name(number, route)} {error}") from None


def send_total_failure(spec: Spec, reason: str) -> list[str]:
    """Nothing was scanned, which no route may take for good news. The state may be out of reach as well."""
    result = ScanResult(spec.as_of, (TableResult(EVERY_TABLE, reason),), ())
    if spec.state:
        from profiler.state.scan_state import ScanState

        with suppress(UsageError), closing((memory := ScanState(spec)).store) as store:
            if memory.reason_to_skip():
                return []
            with store.writing() as records:
                for outbox in memory.outboxes:
                    outbox.post(records, result, is_judged=lambda _: False)
            return send_waiting(memory.outboxes)
    return send_active(result, spec.routes)


def send_active(result: ScanResult, routes: Sequence[Route]) -> list[str]:
    """Without state nothing shows what was sent before, so every active incident is announced."""
    courier, alerts, notes = Courier(), active_alerts(result), []
    for number, route in enumerate(routes, start=1):
        due = once_each([alert for alert in alerts if is_routed(alert, route)])
        sent: list[Alert] = []
        problems = courier.deliver(route, due, set(), sent.append)
        notes += _notes(number, route, len(sent), problems, len(due) - len(sent), "")
    return notes


def send_waiting(outboxes: Sequence[Outbox]) -> list[str]:
    courier, notes = Courier(), []
    for number, outbox in enumerate(outboxes, start=1):
        held_back: set[str] = set()
        with closing(outbox.drain(held_back)) as alerts:
            problems = courier.deliver(outbox.route, alerts, held_back, outbox.delivered)
        notes += _notes(number, outbox.route, outbox.sent, problems, outbox.waiting(), " The next run will try again.")
    return notes


def _name(number: int, route: Route) -> str:
    return f"{route.channel} (route {number})"


def _notes(number: int, route: Route, sent: int, problems: Sequence[str], left: int, outlook: str) -> list[str]:
    name, reasons, notes = _name(number, route), "; ".join(problems), []
    if sent:
        notes.append(f"Sent {counted(sent, 'alert')} to {name}{f', but {reasons}' if reasons and not left else ''}.")
    if left:
        reasons = reasons or "another run is sending"
        notes.append(f"Could not send {counted(left, 'alert')} to {name}: {reasons}.{outlook}")
    return notes
