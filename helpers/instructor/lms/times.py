"""Parse the times in exports and grade sheets. An ambiguous time is never guessed."""

import functools
import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from helpers.instructor.lms.export import Attempt

TIMESTAMP_FILENAME = "timestamp.txt"  # written by `nbgrader collect`
DATE_AND_TIME = re.compile(r"(?=.*\d{4})(?=.*\d[:.h]\d\d).{,80}")
AMBIGUOUS_DATE = re.compile(r"(?<!\d)\d\d?[/.-]\d\d?[/.-]\d")
TIME_AND_ZONE = re.compile(r"(?P<time>.*\d) ?(?P<zone>[A-Za-z]+(?:/\S+)?)")


@functools.cache
def parse_localized_time(text: str) -> str:
    """Convert `text` in any language to ISO 8601 without a zone, or to "" if it is ambiguous."""
    if not DATE_AND_TIME.fullmatch(text) or AMBIGUOUS_DATE.search(text):
        return ""
    time = get_date_parser().get_date_data(text).date_obj
    return time.isoformat() if time else ""


@functools.cache
def find_localized_time(sentence: str) -> str:
    """Return the time in the longest sequence of words in `sentence` that parses, or else ""."""
    words = re.split(r"[\s：]+", sentence)
    for word_count in range(len(words), 0, -1):
        for start_index in range(len(words) - word_count + 1):
            if time := parse_localized_time(
                " ".join(words[start_index : start_index + word_count])
            ):
                return time
    return ""


@functools.cache
def get_date_parser() -> Any:
    from dateparser.date import DateDataParser  # slow to load, and seldom needed

    return DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})


def parse_timestamp(text: str) -> str:
    """Convert `text` such as `2025-09-30 13:05:00.25 UTC` to ISO 8601 in UTC, or "" if ambiguous.

    The zone may be an offset, an IANA name, an abbreviation, or absent, which means UTC.
    """
    text = re.sub(r"(?<=\d) ?(UTC|GMT|Z)$| (?=[+-])", "", text.strip())
    try:
        if match := TIME_AND_ZONE.fullmatch(text):
            times = find_utc_times(datetime.fromisoformat(match["time"]), match["zone"])
            return times.pop().isoformat() if len(times) == 1 else ""
        time = datetime.fromisoformat(text)
        return (time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)).isoformat()
    except ValueError, OverflowError:
        return ""


def find_utc_times(local_time: datetime, zone_name: str) -> set[datetime]:
    """Return each instant that `local_time` in `zone_name` can mean: one for CEST, more for CST."""
    zones = load_zones()
    if "/" in zone_name and zone_name in zones:
        return {local_time.replace(tzinfo=zones[zone_name]).astimezone(UTC)}
    # `fold` selects between the two occurrences of an hour when daylight saving time ends.
    times = (
        local_time.replace(tzinfo=zone, fold=fold) for zone in zones.values() for fold in (0, 1)
    )
    return {time.astimezone(UTC) for time in times if time.tzname() == zone_name}


@functools.cache
def load_zones() -> dict[str, ZoneInfo]:
    return {name: ZoneInfo(name) for name in available_timezones()}


def replace_attempt_time(attempt: Attempt, text: str, time: str) -> Attempt:
    """Return `attempt` with the `time` parsed from `text`, or with a note if parsing failed."""
    if time or not text:
        return replace(attempt, time=time)
    return replace(attempt, notes=[format_unreadable_time_note(text)])


def format_unreadable_time_note(text: str) -> str:
    return f"its time, {text.strip()[:50]!r}, cannot be read, so it is not counted as late"


def restore_time(attempt: Attempt) -> Attempt:
    """Return `attempt` with the time of its timestamp file, if it was stored without one."""
    text = attempt.receipt.get(TIMESTAMP_FILENAME, "")
    if attempt.time or not (time := parse_timestamp(text)):
        return attempt
    notes = [note for note in attempt.notes if note != format_unreadable_time_note(text)]
    return replace(attempt, time=time, notes=notes)
