"""Delete students' data for `--forget`, the only operation that removes attempts."""

from helpers.errors import CourseError
from helpers.instructor.nbgrader_adapter import Gradebook
from helpers.instructor.pipeline.class_state import ClassState
from helpers.instructor.pipeline.student_reports import remove_student_reports


def delete_student_data(
    class_state: ClassState, gradebook: Gradebook, student_ids: list[str]
) -> None:
    """Delete the attempts, manual grades, reports and `gradebook` rows of `student_ids`.

    Raise CourseError, and delete nothing, if an id is not in `class_state`.
    """
    database, root = class_state.database, class_state.course_directory.root
    students = {student.id: student for student in class_state.students}
    if unknown_ids := set(student_ids) - students.keys():
        raise CourseError(
            f"--forget: this course has no student {min(unknown_ids)}. Nothing was deleted."
        )
    deleted_ids = set(student_ids).union(
        *(students[student_id].other_ids for student_id in student_ids)
    )
    for key, attempt in database.attempts.read_all().items():
        if attempt.student in deleted_ids:
            database.attempts.remove(key)
            database.format_1_results.remove(attempt.files_id)
    requests = database.grading_requests.read_all()
    database.remove_requests(
        {request_id for request_id in requests if requests[request_id].student_id in deleted_ids}
    )
    for student_id in deleted_ids:
        for table in (database.manual_grades, database.summaries, database.roster):
            table.remove(student_id)
        if gradebook.read_snapshot(student_id):
            remove_student_reports(root, gradebook.get_directory_name(student_id))
        remove_student_reports(root, class_state.directory_names[student_id])
        gradebook.delete_student(student_id)
    database.delete_orphaned_files()
    gradebook.commit()  # first, or its manual grades would be imported again after a crash
    database.commit()
