"""The claims in the lessons' text, checked against what the solution notebooks compute."""

import functools
import os
import re
import tomllib
from unittest import mock

import numpy as np
import pytest
from PIL import Image
from scipy.optimize import linprog
from scipy.stats import bernoulli, binom, sem

import helpers
from helpers import descend, load_dataset, reference, widgets
from helpers.descent import Descent
from helpers.installation import NOTEBOOKS
from helpers.plots.evaluation import compute_fold_costs
from helpers.widgets import toy
from helpers.widgets.glossary import GLOSSARY_FILE
from scripts.localization_corpus import define_function
from tests.content.lesson_runner import (
    read_cells,
    read_saved_output,
    run_core_lesson,
    run_optional_lesson,
)
from tests.support.paths import ROOT

CORE_LESSON_PATHS = sorted(ROOT.glob("lessons/0[1-8]_*.md"))
CATS_DIRECTORY = os.environ.get("LOGREG_TEST_CATS")
STUB = "    raise NotImplementedError()\n"
BUG_FIXES = [
    ("stable_cost(A, Y)", "stable_cost(Z, Y)"),
    ("Y - A", "A - Y"),
    ("errors.T", "errors.T / Y.size"),
    ("b = -", "b = b - "),
]
needs_cats = pytest.mark.skipif(not CATS_DIRECTORY, reason="LOGREG_TEST_CATS is not set")


@pytest.fixture(scope="module")
def balanced_directory(tmp_path_factory):
    """Return a custom dataset directory: 30 images of each class, dark on a tinted background."""
    directory, coats = tmp_path_factory.mktemp("custom"), load_dataset("coats")
    for label, name in enumerate(["毛衣", "外套"]):
        (directory / name).mkdir()
        for i, image in enumerate(coats.test_x[coats.test_y[0] == label][:30]):
            tinted = (255 - image) * np.array([0.7, 0.6, 0.5])
            Image.fromarray(tinted.astype(np.uint8)).save(directory / name / f"{i}.png")
    return str(directory)


BUILT_IN_DATASETS = ["coats", pytest.param(CATS_DIRECTORY, id="cats", marks=needs_cats)]
built_in_datasets_only = pytest.mark.parametrize("get_lesson", BUILT_IN_DATASETS, indirect=True)


@pytest.fixture(params=[*BUILT_IN_DATASETS, "custom"])
def get_lesson(request):
    source = (
        request.getfixturevalue("balanced_directory")
        if request.param == "custom"
        else request.param
    )
    return lambda lesson_number: run_core_lesson(lesson_number, source)


def split_rows(stdout):
    return [line.split() for line in stdout.splitlines()]


def count_increases(costs):
    return np.sum(np.diff(costs) > 1e-12)


def get_slider_values(control):
    return [value for _, value in control.options]


def read_lesson_text(lesson_number):
    return next(ROOT.glob(f"lessons/{lesson_number:02}_*.md")).read_text(encoding="utf-8")


@functools.cache
def find_cell_source(lesson_number, text):
    """Return the source of the one code cell of `lesson_number` that contains `text`."""
    cells = read_cells(NOTEBOOKS, lesson_number)
    (source,) = [cell.source for cell in cells if cell.cell_type == "code" and text in cell.source]
    return source


def is_separable(X, Y):
    """Return whether some w and b give every example a margin of 1, by linear programming."""
    signed_examples = (np.vstack([np.linalg.qr(X, mode="r"), np.ones(Y.size)]) * (2 * Y - 1)).T
    objective = np.zeros(signed_examples.shape[1])
    return linprog(objective, -signed_examples, -np.ones(Y.size), bounds=(None, None)).success


def run_calibration_cell(probabilities, Y, capsys):
    """Return lesson 6's table for `probabilities` and `Y`: mistakes, expected and margin by row."""
    namespace = {"probabilities": probabilities, "predictions": probabilities > 0.5, "Y_test": Y}
    capsys.readouterr()
    exec(find_cell_source(6, "sureness"), namespace | {"np": np})
    return np.array(re.findall(r"(\d+) +(\S+) ± (\S+)", capsys.readouterr().out), float)


@pytest.mark.parametrize(
    ("term", "lesson_number"),
    [
        ("example", 1),
        ("feature", 1),
        ("Bernoulli distribution", 4),
        ("independence", 4),
        ("partial derivative", 4),
        ("chain rule", 4),
        ("gradient", 4),
        ("local minimum", 4),
        ("convex", 4),
        ("separation", 5),
        ("variance", 6),
        ("standard error", 7),
        ("confidence interval", 7),
    ],
)
def test_term_is_defined_in_one_lesson_and_in_glossary(term, lesson_number):
    defining_lessons = [
        number
        for number in range(1, 14)
        if re.search(rf"\*\*{term}s?\*\*", read_lesson_text(number))
    ]
    assert defining_lessons == [lesson_number]
    assert (
        f"Lesson {lesson_number}" in tomllib.loads(GLOSSARY_FILE.read_text("utf-8"))["terms"][term]
    )


def test_lessons_before_4_use_neither_derivative_formulas_nor_convexity():
    for lesson_number in range(4):
        assert not re.search(
            r"\\sigma'|\\partial|convex|cost_slices", read_lesson_text(lesson_number)
        )
    text = read_lesson_text(4)
    assert text.index("**chain rule**") < text.index(r"\frac{\partial a}{\partial z}")
    assert text.index("**cost**") < text.index("convex")


@needs_cats
def test_lesson_8_reproduces_published_cat_results():
    output_rows = split_rows(run_core_lesson(8, CATS_DIRECTORY).stdout)
    assert ["0.01", "99.52153110047847", "68.0"] in output_rows
    assert ["0.001", "88.99521531100478", "64.0"] in output_rows
    assert ["0.0001", "68.42105263157895", "36.0"] in output_rows
    assert ["baseline", "65.6", "34.0"] in output_rows


@needs_cats
def test_lesson_8_smallest_rate_mostly_predicts_majority_class_on_cats():
    lesson = run_core_lesson(8, CATS_DIRECTORY)
    assert np.mean(lesson.results[0.0001]["Y_prediction_test"] == 0) > 0.9
    assert (lesson.Y_train.mean(), lesson.Y_test.mean()) == pytest.approx((1 / 3, 2 / 3), abs=0.02)


@pytest.mark.parametrize("path", CORE_LESSON_PATHS, ids=lambda path: path.stem)
def test_core_lesson_has_goals_duration_recap_and_next_link(path):
    text = path.read_text(encoding="utf-8")
    next_lesson = CORE_LESSON_PATHS[(CORE_LESSON_PATHS.index(path) + 1) % len(CORE_LESSON_PATHS)]
    assert re.search(r"In this lesson \(about (15|20|25|30|35|40) minutes", text)
    assert f"]({next_lesson.stem}.ipynb)" in text.split("## Recap")[1]
    assert "plots.course_map(" in text and "widgets.glossary()" in text
    assert "solution(" not in text and "logreg " not in text and "terminal" not in text
    assert "reference" not in re.findall(r"\w+", "".join(text.split("```")[1::2]))


def test_lesson_0_weights_misclassify_one_example_and_can_be_corrected():
    lesson = run_optional_lesson(0)
    assert "share correct: 0.75" in read_saved_output(0)
    scores = lesson.linear_scores(np.array([[1], [0], [0]]), 0, lesson.center(lesson.X))
    assert np.array_equal(scores > 0, lesson.is_warm)


def test_lesson_0_centred_values_have_mean_zero():
    lesson = run_optional_lesson(0)
    assert lesson.X.mean(axis=1).all() and np.allclose(lesson.center(lesson.X).mean(axis=1), 0)
    assert "have a mean of zero" in read_lesson_text(0)


def test_lesson_1_preview_starts_at_one_half_and_reaches_final_accuracy(get_lesson):
    preview = get_lesson(1).sliders[0]
    preview.update(0)
    assert all(text.get_text().endswith("50% sure") for text in preview.dynamic_artists[1:])
    assert f"right about {get_lesson(7).test_accuracy:.1f}%" in preview.update(2000)


def test_lesson_1_incorrect_reshape_puts_first_image_in_top_rows(get_lesson):
    lesson = get_lesson(1)
    assert lesson.wrong.shape == lesson.X.shape
    assert np.array_equal(lesson.wrong.ravel()[: len(lesson.X)], lesson.train_x[0].ravel())
    assert not np.array_equal(lesson.wrong[:, 0], lesson.X[:, 0])


def test_lesson_2_sliders_reach_one_feature_maximum_of_ten_correct():
    def get_max_correct_count(weights, biases):
        scores = np.multiply.outer(weights, toy.BRIGHTNESS) + np.reshape(biases, (-1, 1, 1, 1))
        return ((scores > 0) == toy.IS_DAY).sum(axis=-1).max()

    assert get_max_correct_count([-1, 1], np.linspace(-5, 5, 1001)) == 10
    assert (
        get_max_correct_count(
            *map(get_slider_values, run_core_lesson(2, "coats").sliders[0].controls)
        )
        == 10
    )


def test_lesson_2_separating_toy_data_needs_both_features():
    boundary_widget = run_core_lesson(2, "coats").sliders[1]
    solution = (2, 2, -8)
    assert all(
        value in get_slider_values(control)
        for value, control in zip(solution, boundary_widget.controls, strict=True)
    )
    assert "12 of 12" in boundary_widget.update(*solution)
    assert toy.BLUENESS[toy.IS_DAY == 0].max() > toy.BLUENESS[toy.IS_DAY == 1].min()


def test_lesson_2_class_means_score_plus_and_minus_one(get_lesson):
    lesson = get_lesson(2)
    assert lesson.scores[lesson.Y == 1].mean() == pytest.approx(1)
    assert lesson.scores[lesson.Y == 0].mean() == pytest.approx(-1)


def test_lesson_3_zero_weights_give_probability_one_half(get_lesson):
    assert np.all(get_lesson(3).probabilities == 0.5)


@np.errstate(all="ignore")  # the first scores are large enough to round a probability to 1
def test_lesson_3_random_initialisation_scores_73_and_zeros_82_on_coats():
    lesson = run_core_lesson(7, "coats")
    initial_weights = np.random.default_rng(0).normal(size=(3, len(lesson.X_train), 1))
    final_params = [
        reference.optimize(w, 0, lesson.X_train, lesson.Y_train, 2000, 0.005)[0]
        for w in initial_weights
    ]
    accuracies = [
        np.mean(reference.predict(**params, X=lesson.X_test) == lesson.Y_test)
        for params in final_params
    ]
    assert np.mean(accuracies) == pytest.approx(0.73, abs=0.02)
    assert round(lesson.test_accuracy) == 82


def test_lesson_3_weight_updates_lie_in_span_of_examples(get_lesson):
    X, Y = get_lesson(3).X, get_lesson(3).Y
    initial_w = np.random.default_rng(0).normal(size=(len(X), 1)) / 100
    change = reference.optimize(initial_w, 0, X, Y, 10, 0.001)[0]["w"] - initial_w
    assert np.allclose(X @ np.linalg.lstsq(X, change)[0], change)


def test_lesson_3_channel_weights_are_equal_only_for_greyscale(get_lesson):
    images, w = get_lesson(5).train_x, get_lesson(5).params["w"].reshape(-1, 3)
    assert np.allclose(w, w[:, :1]) == np.all(images == images[..., :1])


def test_lesson_4_initial_cost_is_log_2(get_lesson):
    assert f"first cost: {np.log(2):.4f}" in get_lesson(4).stdout


def test_lesson_4_cost_is_mean_negative_log_likelihood_of_independent_labels():
    w, b, X, Y = np.array([[0.3], [-0.8]]), 0.1, toy.BOTH_FEATURES, toy.IS_DAY
    likelihood = bernoulli.pmf(Y, reference.sigmoid(w.T @ X + b)).prod()
    assert reference.propagate(w, b, X, Y)[1] == pytest.approx(-np.log(likelihood) / Y.size)


def test_lesson_4_sigmoid_derivative_matches_formula_and_peaks_at_one_quarter():
    z = np.linspace(-8, 8, 16001)
    a = reference.sigmoid(z)
    assert np.allclose(np.gradient(a, z), a * (1 - a), atol=1e-6)
    assert np.gradient(a, z).max() == pytest.approx(0.25)


@built_in_datasets_only
def test_lesson_5_training_images_are_separable(get_lesson):
    assert is_separable(get_lesson(5).X, get_lesson(5).Y)


def test_lesson_5_doubling_separating_parameters_always_lowers_cost():
    assert not is_separable(toy.BRIGHTNESS.reshape(1, -1), toy.IS_DAY)
    scores = np.array([[2, 2]]) @ toy.BOTH_FEATURES - 8
    costs = [np.logaddexp(0, (1 - 2 * toy.IS_DAY) * scores * 2**k).mean() for k in range(8)]
    assert np.all(np.diff(costs) < 0) and 0 < costs[-1] < 1e-9


def test_lesson_5_descent_separates_toy_data_then_increases_weights():
    boundary_widget = run_core_lesson(5, "coats").sliders[0]
    captions = [
        boundary_widget.update(steps) for steps in get_slider_values(boundary_widget.controls[0])
    ]
    assert "6 of 12" in captions[0] and all("12 of 12" in caption for caption in captions[-3:])
    weights = np.array([re.findall(r"w. = (\S+),", caption) for caption in captions[-3:]], float)
    assert np.all(np.diff(weights, axis=0) > 0)


def test_lesson_5_toy_descent_is_slow_oscillating_or_unstable_by_rate():
    surface = widgets.descent_on_surface(run_core_lesson(5, "coats").optimize)

    def get_costs(rate):
        surface.update(rate)
        return surface.dynamic_artists[1].get_ydata()

    slow_costs, oscillating_costs, unstable_costs = get_costs(0.03), get_costs(2.5), get_costs(5)
    assert count_increases(slow_costs) == 0 and slow_costs[-1] > 0.55
    assert (
        count_increases(oscillating_costs) > 0
        and count_increases(oscillating_costs[-20:]) == 0
        and oscillating_costs[-1] < 0.36
    )
    assert count_increases(unstable_costs[-20:]) > 5


def test_lesson_5_recorded_costs_match_curve_and_larger_rate_oscillates(get_lesson):
    lesson = get_lesson(5)
    assert lesson.costs == pytest.approx(lesson.run.costs[::100])
    assert lesson.run.gradient_norms[-1] < lesson.run.gradient_norms[0] / 10
    assert count_increases(descend(lesson.X, lesson.Y, 0.05, 2000).costs) > 20


def test_lesson_6_baseline_is_training_majority_and_extreme_threshold(get_lesson):
    lesson = get_lesson(6)
    majority_class = np.bincount(lesson.Y_train[0]).argmax()
    accuracy_text = f"{np.mean(lesson.Y_test == majority_class):.1%}"
    assert (
        f"{accuracy_text}  always {lesson.classes[majority_class]} (the baseline)" in lesson.stdout
    )
    assert f"accuracy {accuracy_text}" in lesson.sliders[0].update(1 - majority_class)


def test_lesson_6_margin_covers_calibrated_model_19_times_in_20(capsys):
    probabilities, rng = run_core_lesson(6, "coats").probabilities, np.random.default_rng(0)
    label_sets = rng.random((400, *probabilities.shape)) < probabilities
    tables = [run_calibration_cell(probabilities, Y, capsys) for Y in label_sets]
    mistakes, expected, margins = np.transpose(tables)
    assert np.mean(abs(mistakes - expected) <= margins, axis=1) == pytest.approx(0.95, abs=0.03)


def test_lesson_6_groups_reveal_miscalibration_that_cancels_in_total(capsys):
    probabilities = np.repeat([[0.6, 1.0]], 100, axis=1)
    Y = np.repeat([[0, 1, 0, 1]], [20, 80, 20, 80], axis=1)
    table = run_calibration_cell(probabilities, Y, capsys)
    assert table.tolist() == [[20, 40, 9.8], [0, 0, 0], [20, 0, 0], [40, 40, 9.8]]


def test_lesson_6_coat_mistakes_are_within_every_margin(capsys):
    lesson = run_core_lesson(6, "coats")
    table = run_calibration_cell(lesson.probabilities, lesson.Y_test, capsys)
    assert table[-1].round().tolist() == [89, 80, 15]
    assert all(abs(mistakes - expected) < margin for mistakes, expected, margin in table)


@needs_cats
def test_lesson_6_surest_cat_answers_are_overconfident(capsys):
    lesson = run_core_lesson(6, CATS_DIRECTORY)
    mistakes, expected, margin = run_calibration_cell(lesson.probabilities, lesson.Y_test, capsys)[
        2
    ]
    assert (mistakes, round(expected)) == (5, 1) and mistakes > expected + margin


@pytest.mark.parametrize(
    ("source", "accuracies"),
    [("coats", (94.74, 82.2)), pytest.param(CATS_DIRECTORY, (99.04, 70), marks=needs_cats)],
)
def test_lesson_7_built_in_datasets_keep_classic_rate_and_accuracies(source, accuracies):
    lesson = run_core_lesson(7, source)
    assert lesson.rate == 0.005
    assert (lesson.train_accuracy, lesson.test_accuracy) == pytest.approx(accuracies, abs=0.005)


def test_lesson_7_rate_is_safe_on_custom_dataset(balanced_directory):
    lesson = run_core_lesson(7, balanced_directory)
    assert lesson.rate < Descent(lesson.X_train, lesson.Y_train).safe_rate < 0.005
    assert count_increases(lesson.run.costs) == 0


def test_lesson_7_step_chosen_on_test_set_flatters_its_cost():
    lesson, rng = run_core_lesson(7, "coats"), np.random.default_rng(0)
    descent = Descent(lesson.X_train, lesson.Y_train)
    runs = [descent.run(lesson.rate, step_count) for step_count in (250, 500, 1000, 2000, 4000)]
    scores = np.vstack([run.w.T @ lesson.X_test + run.b for run in runs])
    losses = np.logaddexp(0, scores) - lesson.Y_test * scores
    sample_costs = losses[:, rng.integers(lesson.Y_test.size, size=(4000, 50))].mean(axis=2)
    true_costs = losses.mean(axis=1)[sample_costs.argmin(axis=0)]
    assert sample_costs.min(axis=0).mean() < true_costs.mean() - 0.01


@pytest.mark.parametrize("example_count", [2, 10, 50, 500])
def test_lesson_7_confidence_interval_has_95_percent_coverage(example_count):
    counts, true_accuracies = (
        np.arange(example_count + 1),
        np.linspace(0.5, 0.99, 50).reshape(-1, 1),
    )
    low, high = np.transpose(
        [run_core_lesson(7, "coats").confidence_interval(k, example_count) for k in counts]
    )
    coverage = np.sum(
        binom.pmf(counts, example_count, true_accuracies)
        * ((low <= true_accuracies) & (true_accuracies <= high)),
        1,
    )
    assert coverage.mean() > 0.95 and coverage.min() > 0.8
    assert low[-1] < 0.995, "a perfect score looks like certainty"


@built_in_datasets_only
def test_lesson_7_test_cost_increases_while_training_cost_decreases(get_lesson):
    lesson = get_lesson(7)
    costs, test_costs = lesson.run.costs, lesson.run.held_out_costs
    assert lesson.train_accuracy > lesson.test_accuracy > 100 * lesson.baseline
    assert test_costs.argmin() < 2000
    assert np.all(np.diff(test_costs[2000:]) > 0) and count_increases(costs[2000:]) == 0


def test_lesson_8_largest_hessian_eigenvalue_at_zero_is_l():
    X, Y, h = np.vstack([toy.BOTH_FEATURES, np.ones(12)]), toy.IS_DAY, 1e-6
    gradients = [reference.propagate(w[:, np.newaxis], 0, X, Y)[0]["dw"] for w in h * np.eye(3)]
    hessian = (np.hstack(gradients) - reference.propagate(np.zeros((3, 1)), 0, X, Y)[0]["dw"]) / h
    assert 2 / np.linalg.eigvalsh(hessian)[-1] == pytest.approx(Descent(X[:2], Y).safe_rate, 1e-5)


def test_lesson_8_validation_set_is_stratified(get_lesson):
    lesson = get_lesson(8)
    assert lesson.Y_valid.mean() == pytest.approx(lesson.Y_train.mean(), abs=0.02)
    assert lesson.Y_valid.size == pytest.approx(lesson.Y_train.size / 4, abs=1)


def test_lesson_8_rate_selection_does_not_use_test_set():
    code = "".join(CORE_LESSON_PATHS[7].read_text(encoding="utf-8").split("```")[1::2])
    selection_code = code[code.index("held_out =") : code.index("chosen =")]
    assert "trials" in selection_code and "_test" not in selection_code


def test_lesson_8_small_rates_share_path_and_largest_oscillates_between_records(get_lesson):
    lesson = get_lesson(8)
    costs = {rate: run.costs for rate, run in lesson.runs.items()}
    assert costs[0.0003][1500] == pytest.approx(costs[0.003][150], abs=0.002)
    assert costs[0.03][-1] < costs[0.003][-1] < costs[0.0003][-1]
    assert count_increases(costs[0.03]) > 10 * max(count_increases(lesson.recorded[0.03]), 1)


def test_lesson_8_slider_spans_slow_to_unstable_and_safe_rates_are_monotonic(get_lesson):
    lesson = get_lesson(8)
    curves = {
        rate: lesson.descent.run(rate, 1500).costs
        for rate in get_slider_values(lesson.sliders[0].controls[0])
    }
    unsafe_curves = [costs for rate, costs in curves.items() if rate > lesson.descent.safe_rate]
    assert not any(
        count_increases(curves[rate]) for rate in curves if rate < lesson.descent.safe_rate
    )
    assert curves[min(curves)][-1] > 0.55
    assert any(
        count_increases(costs) and not count_increases(costs[-500:]) for costs in unsafe_curves
    )
    assert unsafe_curves[-1].max() > 50 * np.log(2)


@built_in_datasets_only
def test_lesson_8_selected_rate_does_not_minimise_training_cost(get_lesson):
    lesson = get_lesson(8)
    assert min(lesson.runs, key=lambda rate: lesson.runs[rate].costs[-1]) != lesson.chosen


def test_penalty_shrinks_weights_and_best_strength_matches_early_stopping():
    slider = widgets.regularisation(run_core_lesson(8, "coats").descent)
    captions = [slider.update(l2) for l2 in get_slider_values(slider.controls[0])]
    min_costs, final_costs, weight_norms = np.array(
        [re.findall(r"\d+\.\d+", caption)[-3:] for caption in captions], float
    ).T
    assert np.all(np.diff(weight_norms) < 0)
    assert final_costs.min() < min(final_costs[0], final_costs[-1])
    assert final_costs.min() == pytest.approx(min_costs[0], abs=0.02)


def test_lesson_9_each_bug_produces_its_listed_symptom():
    source = next(cell.source for cell in read_cells(NOTEBOOKS, 9) if cell.id == "train_loop")
    assert STUB in source and not any(fix in source for _, fix in BUG_FIXES)
    X, Y, source, curves = (
        run_optional_lesson(9).X_small,
        run_optional_lesson(9).Y_small,
        source.replace(STUB, ""),
        [],
    )
    for bug, fix in BUG_FIXES:
        with np.errstate(all="ignore"):
            curves.append(np.array(define_function("train_loop", source)(X, Y, 100, 0.5)[2]))
        source = source.replace(bug, fix)
    helpers.check(define_function("train_loop", source))

    reference_costs, (offset_costs, increasing_costs, oscillating_costs, plateau_costs) = (
        reference.train_loop(X, Y, 100, 0.5)[2],
        curves,
    )
    assert Descent(X, Y).safe_rate > 0.5
    assert abs(offset_costs[0] - np.log(2)) > 0.02
    assert increasing_costs[0] == pytest.approx(np.log(2)) and (np.diff(increasing_costs) > 0).all()
    assert 25 < np.sum(np.diff(oscillating_costs) > 0) < 75
    assert (
        plateau_costs[-1] > 2 * reference_costs[-1]
        and abs(plateau_costs[-1] - plateau_costs[-20]) < 0.001
    )


def test_lesson_9_float_limits_match_text():
    assert reference.sigmoid(36.0) < 1 == reference.sigmoid(37.0)
    assert 709 < np.log(np.finfo(float).max) < 710
    assert run_optional_lesson(9).costs[-1] < 0.02


def test_lesson_10_example_auc_and_folds_match_reference():
    lesson = run_optional_lesson(10)
    assert reference.roc_auc(lesson.few_probabilities, lesson.few_labels) == pytest.approx(25 / 30)
    labels, folds = lesson.plots.fold_turns.call_args.args
    assert np.array_equal(folds, reference.stratified_folds(labels, 3))


def test_lesson_10_paired_differences_reject_only_smallest_rate():
    lesson = run_optional_lesson(10)
    X, Y = lesson.X_train, lesson.Y_train
    indices = [np.flatnonzero(Y[0] == label)[1::4] for label in (0, 1)]  # as in lesson 8
    assert sorted(np.concatenate(indices)) == list(np.flatnonzero(lesson.folds == 1))
    assert np.sum(lesson.folds == 1) == 52
    costs = compute_fold_costs(*lesson.plots.fold_by_fold.call_args.args)
    assert sorted(costs.argmin(axis=1)) == [1, 1, 1, 2] and not costs.argmax(axis=1).any()
    slow, fast = costs[:, 0] - costs[:, 1], costs[:, 2] - costs[:, 1]
    text = read_lesson_text(10)
    assert f"by {slow.mean():.2f} on average, with a standard error of {sem(slow):.3f}" in text
    assert f"by {fast.mean():.3f}, with a standard error of {sem(fast):.3f}" in text
    assert slow.mean() > 3 * sem(slow) and fast.mean() < 2 * sem(fast)
    assert Descent(X, Y).safe_rate > 0.003
    assert re.search(r"0.003 +83% +83%\n0.03 +83% +83%", read_saved_output(10))


def test_lesson_10_table_hides_what_model_prints(capsys):
    def cross_validate(*_):
        print("train accuracy: 99 %")
        return 0.5

    namespace = {"X_train": toy.BOTH_FEATURES, "Y_train": toy.IS_DAY, "rates": [0.1, 1], "np": np}
    exec(find_cell_source(10, "X_compact"), namespace | {"cross_validate": cross_validate})
    assert [row[0] for row in split_rows(capsys.readouterr().out)] == [
        "rate",
        "0.1",
        "1",
        "baseline",
    ]


def test_lesson_10_compact_features_give_same_accuracy():
    X, Y = run_optional_lesson(10).X_train, run_optional_lesson(10).Y_train
    X_compact = np.linalg.qr(X, mode="r")
    assert len(X_compact) < len(X) / 10
    accuracies = [
        reference.cross_validate(features, Y, 4, 100, 0.003) for features in (X, X_compact)
    ]
    assert accuracies[0] == accuracies[1]


def test_lesson_11_fit_matches_scikit_learn():
    lesson = run_optional_lesson(11)
    text = "\n".join(
        cell.source for cell in read_cells(NOTEBOOKS, 11) if cell.cell_type == "markdown"
    )
    namespace = {name: getattr(lesson, name) for name in ["raw_train", "raw_test", "Y_train"]}
    exec(re.search("```python\n(.*?)```", text, re.DOTALL)[1], namespace)
    classifier = namespace["classifier"]
    assert lesson.chosen == 0.01
    assert classifier.coef_ == pytest.approx(lesson.w.T, abs=2e-5)
    assert classifier.intercept_[0] == pytest.approx(lesson.b, abs=2e-5)
    expected = [*classifier.coef_[0, :5], *classifier.intercept_]
    assert lesson.from_scikit_learn == pytest.approx(expected, abs=6e-5)
    predictions = reference.predict(lesson.w, lesson.b, lesson.X_test)
    assert np.array_equal(predictions[0], namespace["pipeline"].predict(lesson.raw_test.T))


def test_lesson_11_model_overfits_and_penalty_matches_early_stopping():
    lesson = run_optional_lesson(11)
    unpenalised = reference.predict(lesson.weights[0], lesson.biases[0], lesson.X_train)
    assert np.mean(unpenalised == lesson.Y_train) > 0.98
    assert lesson.validation_costs[0][-1] > 2 * lesson.validation_costs[0].min()
    assert np.linalg.norm(lesson.w - lesson.w_early) < 0.2 * np.linalg.norm(lesson.w)
    assert round(100 / lesson.Y_test.size, 1) == 0.7 and lesson.Y_train.mean() < 0.5


def test_lesson_11_bias_matches_mean_probability_but_is_not_class_fraction():
    lesson = run_optional_lesson(11)
    X, Y = lesson.X_train, lesson.Y_train
    for strength, w in lesson.weights.items():
        probabilities = reference.sigmoid(w.T @ X + lesson.biases[strength])
        assert probabilities.mean() == pytest.approx(Y.mean(), abs=0.001)
    claim = f"ends at {reference.sigmoid(lesson.biases[0]):.2f}, though only {Y.mean():.0%}"
    assert claim in read_lesson_text(11)
    assert is_separable(X, Y)


def test_lesson_12_suggested_plot_numbers_epochs_from_1():
    plt, costs = mock.Mock(), run_optional_lesson(12).costs
    exec(re.search(r"`(plt\.plot\(.*?)`", read_lesson_text(12))[1], {"plt": plt, "costs": costs})
    epochs, plotted_costs = plt.plot.call_args.args
    assert list(epochs) == list(range(1, len(plotted_costs) + 1))
    assert plotted_costs[0] < np.log(10), "the first cost is from before training"


def test_lesson_12_small_batches_converge_faster_and_tops_have_most_errors():
    lesson = run_optional_lesson(12)
    assert lesson.costs[50][2] < lesson.costs[1500][-1] and lesson.right > 0.75
    assert (np.diff(lesson.costs[1500]) < 0).all() and (np.diff(lesson.costs[50]) > 0).any()
    correct_counts = np.bincount(lesson.Y_test[lesson.predictions == lesson.Y_test])
    assert {lesson.classes[label] for label in correct_counts.argsort()[:3]} == {
        "shirt",
        "pullover",
        "coat",
    }


def test_lesson_13_xor_needs_hidden_layer_and_random_initialisation():
    lesson = run_optional_lesson(13)

    def compute_test_accuracy(params):
        trained = lesson.fit(params)[-1]
        return np.mean((lesson.forward(trained, lesson.X_test)[1] > 0.5) == lesson.Y_test)

    assert np.mean(lesson.one_neuron["Y_prediction_test"] == lesson.Y_test) < 0.6
    assert not any(np.any(value) for value in lesson.fit(lesson.start(4, 0))[-1].values())
    assert min(compute_test_accuracy(lesson.start(4, 0.5, seed)) for seed in range(5)) > 0.97
    assert compute_test_accuracy(lesson.start(1, 0.5)) < 0.8
    seeds = map(
        int, re.search(r"`seed=(\d+)` and then `seed=(\d+)`", read_lesson_text(13)).groups()
    )
    successful_params, stuck_params = (lesson.start(2, 0.5, seed) for seed in seeds)
    assert compute_test_accuracy(successful_params) > 0.95
    assert compute_test_accuracy(stuck_params) == pytest.approx(2 / 3, abs=0.02)
    assert compute_test_accuracy(lesson.fit(stuck_params, 2700)[-1]) < 0.75
    assert (
        np.median([compute_test_accuracy(lesson.start(2, 0.5, seed)) for seed in range(7)]) > 0.95
    )

    symmetric_params = lesson.start(4, 0) | {"W1": np.full((2, 4), 0.5), "w2": np.full((4, 1), 0.5)}
    W1 = lesson.fit(symmetric_params)[-1]["W1"]
    assert np.allclose(W1, W1[:, :1]) and not np.allclose(W1, 0.5)


@pytest.fixture(scope="module")
def small_photo_directory(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    for shade, name in enumerate(["$x^ & café$", "_猫 with a very long name"]):
        (directory / name).mkdir()
        for i in range(6):
            pixels = rng.integers(0, 150, (30, 40, 3), np.uint8) + 60 * shade
            Image.fromarray(pixels).save(directory / name / f"{i}.png")
    return str(directory)


@pytest.mark.parametrize("lesson_number", range(1, 9))
def test_core_lesson_and_sliders_run_on_small_custom_dataset(small_photo_directory, lesson_number):
    lesson = run_core_lesson(lesson_number, small_photo_directory, draw_plots=True)
    assert "label 0 is pullover" not in lesson.stdout
    assert "nan" not in lesson.stdout.split()
    for slider in lesson.sliders:
        for control in slider.controls:
            if hasattr(control, "options"):
                control.index = len(control.options) - 1
        assert "nan" not in slider.output_widget.value.split("<p ")[1]
