"""Import manual grades from Formgrader and marks.csv into the database."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from helpers.instructor.lms import Student
from helpers.instructor.nbgrader_adapter import (
    Gradebook,
    GradebookEntry,
    GradebookSnapshot,
    clear_manual_entries,
    create_snapshot,
    encode_gradebook_id,
    import_manual_entries,
    import_penalties,
    was_autograded_by_nbgrader,
)
from helpers.instructor.pipeline.class_state import ClassState
from helpers.instructor.pipeline.grading_replies import (
    GradingReply,
    apply_grading_reply,
    find_reply_error,
)
from helpers.instructor.reports import GradingRequest, normalize_text
from helpers.instructor.scoring import ManualGrades, StudentGrade
from helpers.instructor.spreadsheet import parse_number


def import_formgrader_entries(
    class_state: ClassState, gradebook: Gradebook, entries: dict[str, GradebookEntry]
) -> set[str]:
    """Store the differences between `entries` and the snapshots in `gradebook`, and commit.

    Return the fingerprints of the snapshots whose entries have not changed.
    """
    database, root = class_state.database, class_state.course_directory.root
    unchanged_fingerprints = set()
    written_keys = {
        question.key for question in class_state.assignment.questions if question.is_written
    }
    stored_ids = database.manual_grades.read_all().keys()
    import_detached_cells(class_state, gradebook, written_keys)
    for student in class_state.students:
        for student_id in [student.id, *student.other_ids]:
            snapshot = gradebook.read_snapshot(student_id)
            directory_name = (snapshot and snapshot.directory_name) or student_id
            entry = entries.get(encode_gradebook_id(directory_name))
            if student_id in stored_ids and snapshot and snapshot.entry == entry:
                unchanged_fingerprints.add(snapshot.fingerprint)
                continue
            if not entry:
                continue
            snapshot = add_missing_cells(
                snapshot or GradebookSnapshot(), entry, class_state, student
            )
            if not snapshot.max_points:
                continue
            manual_grades = class_state.get_manual_grades(student_id)
            baseline = snapshot if student_id in stored_ids else clear_manual_entries(snapshot)
            import_manual_entries(entry, baseline, manual_grades, written_keys)
            was_autograded = partial(was_autograded_by_nbgrader, root, directory_name)
            import_penalties(entry, baseline, manual_grades, was_autograded)
            database.manual_grades.put(student_id, manual_grades)
            gradebook.save_snapshot(student_id, replace(snapshot, entry=entry, fingerprint=""))
        merge_other_ids(class_state, student)
    database.commit()  # first, so that a crash between the two commits loses nothing
    gradebook.commit()
    return unchanged_fingerprints


def import_detached_cells(
    class_state: ClassState, gradebook: Gradebook, written_keys: set[str]
) -> None:
    """Store the entries from Formgrader pages that were opened before their answer was replaced."""
    for cell in gradebook.read_detached_cells():
        if cell.entry != cell.snapshot.entry:
            manual_grades = class_state.get_manual_grades(cell.student_id)
            import_manual_entries(cell.entry, cell.snapshot, manual_grades, written_keys)
            class_state.database.manual_grades.put(cell.student_id, manual_grades)
            gradebook.mark_as_imported(cell)


def add_missing_cells(
    snapshot: GradebookSnapshot, entry: GradebookEntry, class_state: ClassState, student: Student
) -> GradebookSnapshot:
    """Return `snapshot`, extended to the cells that only `entry` has.

    nbgrader itself may have added `student` or a cell. Such rows refer to the current answers.
    """
    if entry.grades.keys() <= snapshot.max_points.keys():
        return snapshot
    current = create_snapshot(class_state.compute_grade(student, ManualGrades()), ManualGrades())
    known_grades = {
        key: grade for key, grade in snapshot.entry.grades.items() if key in snapshot.max_points
    }
    return replace(
        snapshot,
        entry=replace(snapshot.entry, grades=current.entry.grades | known_grades),
        answer_ids=current.answer_ids | snapshot.answer_ids,
        max_points=current.max_points | snapshot.max_points,
    )


def merge_other_ids(class_state: ClassState, student: Student) -> None:
    """Move the manual grades stored under `student.other_ids` to `student.id`.

    A grade sheet can reveal that two ids belong to one student.
    """
    table = class_state.database.manual_grades
    for other_id in student.other_ids:
        if other_grades := table.get(other_id):
            manual_grades = class_state.get_manual_grades(student.id)
            manual_grades.merge(other_grades)
            table.put(student.id, manual_grades)
            table.remove(other_id)


def import_grading_replies(class_state: ClassState, replies: list[GradingReply]) -> Iterator[str]:
    """Store `replies` as manual grades, commit, and yield messages for the instructor.

    A reply applies to each request of its row, unless it was imported for that request before.
    """
    database, imported_count = class_state.database, 0
    students = {
        student_id: student
        for student in class_state.students
        for student_id in [student.id, *student.other_ids]
    }
    all_requests = database.grading_requests.read_all().values() if replies else []
    known_texts = {normalize_text(request.text) for request in all_requests}
    for reply in replies:
        requests = {
            request_id: request
            for request_id, request in database.find_requests(reply.id).items()
            if request.student_id in students
        }
        if error := find_reply_error(reply, list(requests.values()), known_texts):
            yield f"Not taken: {reply.location}: {error}"
            continue
        reply_values = [parse_number(reply.points), reply.comment]
        new_requests = {
            request_id: request
            for request_id, request in requests.items()
            if reply_values not in request.replies
        }
        imported_count += bool(new_requests)
        is_other_text_pending = False
        for request_id, request in new_requests.items():
            student = students[request.student_id]
            manual_grades = class_state.get_manual_grades(student.id)
            apply_grading_reply(reply, request, manual_grades)
            database.manual_grades.put(student.id, manual_grades)
            database.grading_requests.put(
                request_id, replace(request, replies=[*request.replies, reply_values])
            )
            student_grade = class_state.compute_grade(student, manual_grades)
            is_other_text_pending |= has_other_ungraded_answer(student_grade, request)
        if is_other_text_pending:
            owner = "that student's" if len(requests) == 1 else "one student's"
            yield f"{reply.location}: taken, but {owner} other text still waits for a mark."
    database.commit()
    if replies:
        yield f"Rows of marks taken: {imported_count}."


def has_other_ungraded_answer(student_grade: StudentGrade, request: GradingRequest) -> bool:
    """Return whether `student_grade` has an ungraded answer beside the one in `request`."""
    return any(
        answer.id != request.answer_id
        for grade in student_grade.question_grades
        if grade.question.key == request.key and grade.notes
        for answer in grade.ungraded_answers
    )
