"""Display names for questions and test cells, which students see instead of `grade_id`s."""

from helpers.parsing import LESSON_NUMBER_PATTERN, Assignment, Question


def get_question_title(question: Question, assignment: Assignment) -> str:
    """Return the name of a code `question`, or a title such as "Lesson 7, written question".

    Written questions are numbered if their lesson in `assignment` has several.
    """
    if not question.is_written:
        return question.name
    siblings = [
        other
        for other in assignment.questions
        if other.is_written and other.lesson == question.lesson
    ]
    suffix = f" {siblings.index(question) + 1}" if len(siblings) > 1 else ""
    lesson_number = LESSON_NUMBER_PATTERN.sub(r"\1", question.lesson)
    return f"Lesson {lesson_number}, written question{suffix}"


def get_part_name(question: Question, cell_key: str) -> str:
    """Return the display name of the test `cell_key` in `question`.

    It is "dw" for `test_propagate_dw`, and a name such as "test 2" for an id of another form.
    """
    _, prefix, part_name = cell_key.partition(f"/test_{question.name}_")
    index = [cell.key for cell in question.cells].index(cell_key)
    return part_name if prefix else f"test {index + 1}"
