"""Read and render settings.toml: the due time, the late penalty and the extensions."""

import math
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from helpers.errors import CourseError

SETTINGS_FILE = "settings.toml"
SETTING_KEYS = ["due", "time_zone", "percent_off_per_day", "extensions"]
DAY = timedelta(days=1)
TEMPLATE = """\
# This homework's settings. A line that starts with # does nothing.
# After a change, run `logreg grade` again: every grade follows.

# When it is due, on a 24-hour clock. Work handed in during that minute is on time.
# due = "2031-03-14 23:59"

# Where that clock is. Times that a download gives without a zone are read in this one.
{time_zone}

# What late work loses for each day begun, in percent of the points that it earned.
# Canvas tells no times, so its own late policy applies instead.
{percent_off_per_day}

[extensions]
# A student's id, login or e-mail address, and their own due time or some extra days.
# Those in a Moodle worksheet need no line here.
# "4821" = "2031-03-17 12:00"
# "student@example.org" = 2
"""


@dataclass(frozen=True)
class Settings:
    """An assignment's deadline policy."""

    due: datetime | None = None
    deduction_per_day: float = 0.0  # a fraction of the points earned
    extensions: dict[str, datetime] = field(default_factory=dict)  # by lowercase alias
    time_zone: ZoneInfo | None = None

    def get_due_time(self, *aliases: str) -> datetime | None:
        """Return the due time of the student with `aliases`: an id, login or e-mail address."""
        keys = [alias.lower() for alias in aliases]
        due_times = [self.extensions[key] for key in keys if key in self.extensions]
        return max(due_times, default=self.due)

    def count_days_late(self, time: datetime | None, *aliases: str) -> int:
        """Return how many days `time` is late for the student with `aliases`.

        Days are measured in local time and rounded up. An unknown `time` is not late.
        """
        due = self.get_due_time(*aliases)
        if due is None or time is None:
            return 0
        truncated_time = self.to_local_time(time).replace(second=0, microsecond=0)
        return max(0, math.ceil((truncated_time - due) / DAY))

    def to_local_time(self, time: datetime) -> datetime:
        """Convert `time` to the course's time zone. A naive `time` is already local."""
        return localize_time(time, self.time_zone or UTC)


def localize_time(time: datetime, zone: tzinfo) -> datetime:
    """Convert an aware `time` to `zone`, or attach `zone` to a naive one."""
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def render_settings_file(previous_settings: Settings) -> bytes:
    """Return a commented settings.toml with the time zone and penalty of `previous_settings`.

    The due time and the extensions are omitted, because they apply to one term only.
    """
    zone, percent = previous_settings.time_zone, 100 * previous_settings.deduction_per_day
    return TEMPLATE.format(
        time_zone=f'time_zone = "{zone}"' if zone else '# time_zone = "America/New_York"',
        percent_off_per_day=(
            f"percent_off_per_day = {percent:g}" if percent else "# percent_off_per_day = 10"
        ),
    ).encode()


def read_settings(course_root: Path) -> Settings:
    """Return the settings in `course_root`, or the defaults if it has no settings file.

    Raise CourseError if the file is invalid.
    """
    path = course_root / SETTINGS_FILE
    if not path.exists():
        return Settings()
    try:
        return parse_settings(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeError:
        raise CourseError(f"Save {path} as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f'{path}: {error}. Put names and times in "straight quotes".') from None
    except ValueError as error:
        raise CourseError(f"{path}: {error}") from None


def parse_settings(table: dict[str, Any]) -> Settings:
    """Convert the TOML `table` to Settings. Raise ValueError for an invalid key or value."""
    for key in table:
        if key not in SETTING_KEYS:
            raise ValueError(f"unknown setting {key!r}. Choose from: {', '.join(SETTING_KEYS)}.")
    zone = parse_time_zone(table["time_zone"]) if "time_zone" in table else None
    due = parse_time("due", table["due"], zone) if "due" in table else None
    extensions = {
        alias.strip().lower(): parse_extension(alias, value, due)
        for alias, value in iter_extensions(table.get("extensions", {}))
    }
    return Settings(due, parse_percent(table.get("percent_off_per_day", 0)), extensions, zone)


def parse_time_zone(name: object) -> ZoneInfo:
    """Return the time zone `name`, ignoring case and treating spaces as underscores."""
    # The database also has abbreviations such as EST, but they ignore daylight saving time.
    zones = {zone.lower(): zone for zone in available_timezones() if "/" in zone or zone == "UTC"}
    zone_key = zones.get(str(name).strip().lower().replace(" ", "_"))
    if zone_key is None:
        raise ValueError(f'time_zone is {name!r}. Use an IANA name like "Europe/Berlin", or "UTC".')
    return ZoneInfo(zone_key)


def parse_time(key: str, value: object, zone: tzinfo | None) -> datetime:
    """Parse `value` as a date and time in `zone`. Error messages name the setting `key`."""
    text = str(value).strip()
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = None
    if time is None or ":" not in text:
        raise ValueError(f'{key} is {text!r}. Use a date and a time, like "2031-03-14 23:59".')
    if zone is None:
        raise ValueError(f"{key} requires a time_zone.")
    return localize_time(time, zone)


def parse_percent(percent: object) -> float:
    """Convert `percent`, with or without a percent sign, to a fraction from 0 to 1."""
    text = str(percent).removesuffix("%").strip()
    if not text.replace(".", "", 1).isdecimal() or float(text) > 100:
        raise ValueError(f"percent_off_per_day is {percent!r}. Use a number from 0 to 100.")
    return float(text) / 100


def iter_extensions(table: object) -> Iterator[tuple[str, object]]:
    """Yield each student alias in the extensions `table` with its unparsed value."""
    if not isinstance(table, dict):
        raise ValueError(
            f"extensions is {table!r}. Use an [extensions] table with one student per line."
        )
    for alias, value in table.items():
        if isinstance(value, dict):  # TOML parses the login first.last as a nested table
            for suffix, nested_value in iter_extensions(value):
                yield f"{alias}.{suffix}", nested_value
        else:
            yield alias, value


def parse_extension(alias: str, value: object, due: datetime | None) -> datetime:
    """Return the due time of the student `alias`. `value` is a time, or a day count after `due`."""
    if alias in SETTING_KEYS:
        raise ValueError(f"move {alias} above the line [extensions].")
    if due is None:
        raise ValueError(f"{alias} has an extension, but no due time is set.")
    if str(value).isdecimal() and len(str(value)) <= 3:
        return due + int(str(value)) * DAY
    extended_due = parse_time(f"the extension of {alias}", value, due.tzinfo)
    if extended_due < due:
        raise ValueError(f"the extension of {alias} ends before the assignment is due.")
    return extended_due
