"""The claims in lesson 14, checked against its solution notebook and against statsmodels."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import OneHotEncoder

import helpers
from helpers import reference
from helpers.data import read_table
from helpers.data.shipped import PENGUINS_FILE
from helpers.errors import CourseError
from helpers.installation import SOLUTIONS
from tests.content.lesson_runner import read_cells, read_saved_output, run_optional_lesson
from tests.support.paths import ROOT

LESSON_TEXT = (ROOT / "lessons/14_inference.md").read_text("utf-8")


@pytest.fixture
def lesson():
    return run_optional_lesson(14)


@pytest.mark.parametrize(("n", "m"), [(1, 20), (3, 60), (8, 500)])
def test_estimates_and_standard_errors_match_statsmodels(lesson, n, m):
    rng = np.random.default_rng(n)
    X = np.vstack([np.ones(m), rng.normal(size=(n - 1, m))])
    Y = (rng.random((1, m)) < reference.sigmoid(rng.normal(size=(1, n)) @ X)).astype(int)
    model = sm.Logit(Y[0], X.T)
    expected, (history, has_converged) = model.fit(disp=False), lesson.fit_newton(X, Y)
    assert has_converged
    assert_allclose(history[-1][:, 0], expected.params, rtol=1e-7)
    assert_allclose(reference.compute_standard_errors(history[-1], X)[:, 0], expected.bse)
    w = history[1][:, 0]
    expected_step = np.linalg.solve(model.hessian(w), model.score(w))
    assert_allclose(reference.compute_newton_step(history[1], X, Y)[:, 0], expected_step)


def test_statsmodels_listing_reproduces_lesson_results(lesson):
    namespace = {"helpers": helpers, "np": np}
    exec(re.search(r"import pandas.*?(?=```)", LESSON_TEXT, re.DOTALL)[0], namespace)
    result, order = namespace["result"], [0, 3, 1, 2]
    w, errors = lesson.w, reference.compute_standard_errors(lesson.w, lesson.X)
    assert result.nobs == 333
    assert_allclose(w[:, 0], result.params.iloc[order])
    assert_allclose(errors[:, 0], result.bse.iloc[order])
    assert_allclose(w + [-1.96, 1.96] * errors, result.conf_int().iloc[order], atol=2e-4)
    mass_coefficient, mass_error = result.params.iloc[3], result.bse.iloc[3]
    assert f"{mass_coefficient:.4g} and a standard error of {mass_error:.4g}" in LESSON_TEXT


def test_one_hot_encoding_matches_scikit_learn(lesson):
    values, categories = lesson.table.get_categories("island"), ["Torgersen", "Anvers", "Dream"]
    encoder = OneHotEncoder(categories=[categories], handle_unknown="ignore", sparse_output=False)
    expected = encoder.fit_transform(np.array(values, dtype=object)[:, None]).T
    assert_array_equal(reference.encode_one_hot(values, categories), expected)


def test_complete_cases_drop_11_of_344_penguins(lesson):
    assert (len(lesson.penguins), len(lesson.table)) == (344, 333)


def test_indicator_for_every_category_makes_coefficients_unidentifiable(lesson):
    X = np.vstack([lesson.X, 1 - lesson.X[2] - lesson.X[3]])
    assert not (np.array([-5, 0, 5, 5, 5]) @ X).any()
    with pytest.raises(CourseError, match='"Adelie" is a linear combination'):
        lesson.validate_independent_rows(X, [*lesson.names, "Adelie"])


def test_newton_converges_quadratically_in_7_steps(lesson):
    assert len(lesson.history) - 1 == 7
    digit_counts = -np.log10([np.linalg.norm(w - lesson.w) for w in lesson.history[4:7]])
    assert (digit_counts[1:] > 2 * digit_counts[:-1]).all() and digit_counts[0] > 0


def test_descent_at_nearly_largest_safe_rate_covers_under_5_percent(lesson):
    safe_rate = 8 * lesson.Y.size / np.linalg.eigvalsh(lesson.X @ lesson.X.T).max()
    assert 0.9 * safe_rate < 0.004 < safe_rate
    assert np.linalg.norm(lesson.descent_history[2000] - lesson.w) > 0.95 * np.linalg.norm(lesson.w)


def test_newton_scores_do_not_depend_on_units(lesson):
    X = lesson.X * [[1], [100], [1], [1]] - [[0], [4000], [0], [0]]
    history, _ = lesson.fit_newton(X, lesson.Y)
    assert_allclose(np.hstack(history).T @ X, np.hstack(lesson.history).T @ lesson.X, atol=1e-8)


def test_hessian_is_singular_with_more_features_than_examples():
    X = np.random.default_rng(0).normal(size=(6, 4))
    assert np.linalg.matrix_rank(sm.Logit([0, 1, 0, 1], X.T).hessian(np.zeros(6))) == 4
    assert f"has {12_288**2 / 1e6:.0f} million entries" in LESSON_TEXT


def test_four_times_the_data_halves_standard_errors(lesson):
    errors = reference.compute_standard_errors(lesson.w, lesson.X)
    assert_allclose(reference.compute_standard_errors(lesson.w, np.tile(lesson.X, 4)), errors / 2)


def test_simulation_agrees_with_standard_error_and_coverage(lesson):
    standard_error = reference.compute_standard_errors(lesson.w, lesson.X)[1, 0]
    assert np.std(lesson.estimates) == pytest.approx(standard_error, rel=0.1)
    assert np.mean(lesson.is_covered) == pytest.approx(0.95, abs=0.025)


def test_quoted_odds_ratios_match_output():
    output = read_saved_output(14)
    assert re.search(r"body_mass_g / 100 .* 2\.09 +1\.78 to 2\.45", output)
    assert re.search(r"Chinstrap vs Adelie .* 0\.334 to 1\.8\n", output)
    assert "without species in the model: 1.13" in output


def test_gentoo_ratio_compares_penguins_of_equal_mass(lesson):
    assert np.exp(lesson.w[3, 0]) < 1e-4
    assert lesson.Y[lesson.Y_gentoo == 1].mean() == pytest.approx(0.5, abs=0.02)
    adelie, gentoo = reference.sigmoid(np.array([[1, 45, 0, 0], [1, 45, 0, 1]]) @ lesson.w)
    assert adelie > 0.99 and gentoo < 0.05


def test_complete_separation_grows_standard_errors_faster_than_coefficients(lesson):
    X, Y, history = lesson.X_gentoo, lesson.Y_gentoo, lesson.gentoo_history
    assert not lesson.has_converged
    assert_array_equal(history[-1].T @ X > 0, Y)
    costs = [reference.stable_cost(scale * history[10].T @ X, Y) for scale in [1, 2, 4]]
    assert costs[0] > costs[1] > costs[2]
    assert (np.diff([abs(w[2, 0]) for w in history]) > 0).all()
    z = [abs(w / reference.compute_standard_errors(w, X))[2, 0] for w in history[5:16:5]]
    assert z[0] > 1.96 > z[1] > z[2]


def test_quasi_complete_separation_is_reported_without_odds_ratios(lesson, capsys):
    X, names = lesson.build_design_matrix(lesson.table, {}, ["island"])
    assert not (X[1:] * lesson.Y_gentoo).any()
    history, _ = lesson.fit_newton(X, lesson.Y_gentoo)
    assert_allclose(history[-1] - history[-2], [[0], [-1], [-1]], atol=1e-3)
    capsys.readouterr()
    lesson.report_odds_ratios(X, lesson.Y_gentoo, names)
    output = capsys.readouterr().out
    assert "separation" in output and "95%" not in output


def test_l2_penalty_has_finite_minimum_under_separation(lesson):
    X, _ = reference.zscore(lesson.X_gentoo[1:], lesson.X_gentoo[1:])
    w, b = reference.initialize_with_zeros(2)
    for _ in range(500):
        grads, _ = reference.propagate_l2(w, b, X, lesson.Y_gentoo, 0.1)
        w, b = w - grads["dw"], b - grads["db"]
    assert abs(grads["dw"]).max() < 1e-9


def test_last_section_gives_same_report_for_european_csv(lesson, tmp_path, capsys):
    def run_report_cell(table):
        capsys.readouterr()
        cells = [cell for cell in read_cells(SOLUTIONS, 14) if cell.cell_type == "code"]
        functions = {
            name: getattr(lesson, name) for name in ["build_design_matrix", "report_odds_ratios"]
        }
        (cell,) = [cell for cell in cells if "own_table.drop_missing" in cell.source]
        exec(cell.source, functions | {"own_table": table})
        return capsys.readouterr().out

    text = PENGUINS_FILE.read_text("utf-8").replace(",", ";").replace(".", ",").replace("NA", "")
    (tmp_path / "own.csv").write_text(text, "utf-16", newline="\r\n")
    expected = run_report_cell(lesson.penguins)
    assert "333 of 344" in expected and "95% interval" in expected
    assert run_report_cell(read_table(tmp_path / "own.csv")) == expected
