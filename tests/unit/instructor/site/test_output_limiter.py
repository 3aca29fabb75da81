"""Test the buffering and truncation of a cell's output in the browser."""

from helpers.instructor.site.kernel.output_limiter import (
    MAX_OUTPUT_LENGTH,
    TRUNCATION_NOTICE,
    OutputLimiter,
)


def create_limiter():
    messages = []
    return OutputLimiter(lambda stream, text: messages.append(text)), messages


def test_many_writes_are_batched_and_flushed_on_reset():
    limiter, messages = create_limiter()
    limiter.write("stdout", "first\n")
    assert messages == ["first\n"]
    lines = [f"{index}\n" for index in range(3000)]
    for line in lines:
        limiter.write("stdout", line)
    limiter.reset()
    assert "".join(messages[1:]) == "".join(lines) and len(messages) < 500


def test_output_is_truncated_until_reset():
    limiter, messages = create_limiter()
    for _ in range(MAX_OUTPUT_LENGTH):
        limiter.write("stdout", "abc")
    assert "".join(messages) == ("abc" * MAX_OUTPUT_LENGTH)[:MAX_OUTPUT_LENGTH] + TRUNCATION_NOTICE
    limiter.reset()
    limiter.write("stdout", "next")
    assert messages[-1] == "next"
