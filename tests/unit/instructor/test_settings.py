"""Parsing and rendering of settings.toml."""

import re
from datetime import UTC, datetime

import pytest

from helpers.errors import CourseError
from helpers.instructor.settings import SETTINGS_FILE, Settings, read_settings, render_settings_file

# Daylight saving time starts on March 9.
DUE_SETTINGS = 'due = "2031-03-08 23:59"\ntime_zone = "America/New_York"\n'


@pytest.fixture
def parse_text(tmp_path):
    def parse_text(text):
        (tmp_path / SETTINGS_FILE).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_settings(tmp_path)

    return parse_text


def test_missing_or_default_file_gives_default_settings(parse_text, tmp_path):
    assert read_settings(tmp_path) == parse_text(render_settings_file(Settings())) == Settings()
    assert Settings().count_days_late(datetime(2099, 1, 1)) == 0


def test_template_examples_are_valid(parse_text):
    settings = parse_text(re.sub(r"# (\S+ = )", r"\1", render_settings_file(Settings()).decode()))
    assert (str(settings.due), settings.deduction_per_day) == ("2031-03-14 23:59:00-04:00", 0.1)
    assert settings.get_due_time("4821").day == 17
    assert settings.get_due_time("7", "", "Student@example.org").day == 16


@pytest.mark.parametrize(
    ("time", "expected_days"),
    [
        (None, 0),
        (datetime(2031, 3, 1), 0),
        (datetime(2031, 3, 8, 23, 59, 59), 0),
        (datetime(2031, 3, 9, 0, 0), 1),
        (datetime(2031, 3, 9, 4, 59, tzinfo=UTC), 0),
        (datetime(2031, 3, 9, 5, 0, tzinfo=UTC), 1),
        (datetime(2031, 3, 10, 3, 59, tzinfo=UTC), 1),
        (datetime(2031, 3, 10, 4, 0, tzinfo=UTC), 2),
    ],
)
def test_days_late_are_counted_in_local_time(parse_text, time, expected_days):
    assert parse_text(DUE_SETTINGS).count_days_late(time) == expected_days


def test_equivalent_notations_give_equal_settings(parse_text):
    expected = parse_text(
        DUE_SETTINGS + 'percent_off_per_day = 10\n[extensions]\n"a.b" = "2031-03-10 23:59"'
    )
    assert expected == parse_text(
        "\ufeffdue = 2031-03-09T04:59:00Z\r\ntime_zone = 'america/new york'\r\n"
        "percent_off_per_day = '10 %'\r\n[extensions]\r\nA.B = 2\r\n"
    )


def test_rendered_file_omits_due_time_and_extensions(parse_text):
    previous_settings = parse_text(
        DUE_SETTINGS + "percent_off_per_day = 7\n[extensions]\nsomeone = 2"
    )
    assert parse_text(render_settings_file(previous_settings)) == Settings(
        None, 0.07, {}, previous_settings.time_zone
    )


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ('due = "2031-03-08 23:59"', "requires a time_zone"),
        ('time_zone = "EST"', "Use an IANA name"),
        (DUE_SETTINGS.replace(" 23:59", ""), "a date and a time"),
        (DUE_SETTINGS.replace("2031-03-08", "03/08/2031"), "a date and a time"),
        (DUE_SETTINGS.replace('"', "“"), "line 1"),
        (DUE_SETTINGS.encode("utf-16"), "as UTF-8"),
        ("deadline = 3", "unknown setting 'deadline'"),
        ("percent_off_per_day = -5", "from 0 to 100"),
        ("percent_off_per_day = nan", "from 0 to 100"),
        ("extensions = 3", "one student per line"),
        ("[extensions]\na = 2", "no due time"),
        (DUE_SETTINGS + "[extensions]\npercent_off_per_day = 10", "above the line"),
        (DUE_SETTINGS + '[extensions]\na = "2030-03-10 12:00"', "ends before"),
    ],
)
def test_invalid_setting_is_reported(parse_text, text, expected_message):
    with pytest.raises(CourseError, match=f"{SETTINGS_FILE}.*{expected_message}"):
        parse_text(text)
