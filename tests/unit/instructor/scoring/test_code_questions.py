"""Properties of an exercise's grade, over any sequence of attempts and Formgrader entries."""

from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.autograder.results import SubmissionResult
from helpers.instructor.nbgrader_adapter.formgrader import create_snapshot, import_manual_entries
from helpers.instructor.nbgrader_adapter.gradebook import GradebookEntry
from helpers.instructor.scoring.answers import GradedAttempt
from helpers.instructor.scoring.manual_grades import ManualGrades
from helpers.instructor.scoring.student_grade import StudentGrade, compute_question_grade
from helpers.parsing import Question, ScoredCell
from helpers.parsing.assignment import Assignment

CELL_KEYS = ["lesson/test_f_a", "lesson/test_f_b", "lesson/test_f_c"]
QUESTION = Question(
    CELL_KEYS[0].partition("/")[0], "f", cells=[ScoredCell(key, 2, "f", False) for key in CELL_KEYS]
)
ATTEMPTS = st.tuples(st.tuples(*[st.sampled_from([0, 2])] * 3), st.sampled_from([1, 0.8]))
ENTRIES = st.tuples(st.sampled_from(CELL_KEYS), st.sampled_from([None, 0, 1, 2]))


class GradingHistory:
    def __init__(self):
        self.attempts, self.manual_grades = [], ManualGrades()

    def compute_grade(self):
        return compute_question_grade(QUESTION, Assignment([]), self.attempts, self.manual_grades)

    def compute_total(self):
        question_grade = self.compute_grade()
        return round(question_grade.points - question_grade.deduction, 9)

    def add_attempt(self, scores, late_multiplier):
        answers = dict.fromkeys(CELL_KEYS, f"version {len(self.attempts)}")
        result = SubmissionResult(scores=dict(zip(CELL_KEYS, scores, strict=True)), answers=answers)
        self.attempts.append(GradedAttempt(result, late_multiplier=late_multiplier))

    def enter_score(self, key, score):
        snapshot = create_snapshot(
            StudentGrade(None, "", [self.compute_grade()]), self.manual_grades
        )
        grade = snapshot.entry.grades[key]._replace(manual_score=score, needs_manual_grade=False)
        import_manual_entries(
            GradebookEntry(snapshot.entry.grades | {key: grade}),
            snapshot,
            self.manual_grades,
            set(),
        )


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.tuples(ATTEMPTS, st.lists(ENTRIES, max_size=3)), min_size=2, max_size=5))
def test_resubmission_never_lowers_total_and_every_review_is_resolvable(steps):
    history, total = GradingHistory(), 0
    for attempt, entries in steps:
        history.add_attempt(*attempt)
        assert history.compute_total() >= total
        for entry in entries:
            history.enter_score(*entry)
        total = history.compute_total()

    for _ in range(len(steps) * len(CELL_KEYS)):
        if flagged_grades := [
            cell_grade
            for cell_grade in history.compute_grade().cell_grades
            if cell_grade.needs_review
        ]:
            history.enter_score(flagged_grades[0].cell.key, flagged_grades[0].score)  # Resolve
    assert history.compute_grade().review_reasons == []
