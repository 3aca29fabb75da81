"""The students of a course and their stored data, as loaded for one run."""

from functools import partial

from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.lms import Student, list_students
from helpers.instructor.reports import assign_directory_names
from helpers.instructor.scoring import (
    ManualGrades,
    StudentGrade,
    compute_student_grade,
)
from helpers.instructor.settings import Settings
from helpers.instructor.storage import Database, read_result
from helpers.parsing import Assignment


class ClassState:
    """The students in `database` at construction, with access to their results and grades."""

    def __init__(
        self,
        course_directory: CourseDirectory,
        database: Database,
        assignment: Assignment,
        settings: Settings,
    ) -> None:
        self.course_directory = course_directory
        self.database = database
        self.assignment = assignment
        self.settings = settings
        self.students = list_students(database.list_attempts(), database.roster.read_all())
        student_ids = [student.id for student in self.students]
        student_ids += sorted(
            other_id for student in self.students for other_id in student.other_ids
        )
        self.directory_names = assign_directory_names(student_ids)

    def get_manual_grades(self, student_id: str) -> ManualGrades:
        """Return a copy of the stored manual grades of `student_id`, which may be empty."""
        return self.database.manual_grades.get(student_id) or ManualGrades()

    def compute_grade(self, student: Student, manual_grades: ManualGrades) -> StudentGrade:
        """Return the grade of `student` from the stored results and `manual_grades`."""
        get_result = partial(read_result, self.database, self.assignment)
        return compute_student_grade(
            student, get_result, manual_grades, self.assignment, self.settings
        )
