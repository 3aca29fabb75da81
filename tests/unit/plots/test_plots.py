"""The static plots: their contents, their alt text, and edge-case inputs."""

import base64
import io
import subprocess
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from PIL import Image
from scipy.stats import sem
from sklearn import metrics
from sklearn.calibration import calibration_curve

from helpers import plots, reference
from helpers.errors import CourseError
from helpers.plots import canvas, class_names, evaluation
from helpers.widgets import toy

pytestmark = pytest.mark.filterwarnings("error")

SPECIAL_CLASS_NAMES = ("$a^ <b>&$", '_é猫 "with a very long name"')
IMAGES = np.random.default_rng(0).integers(0, 256, (4, 5, 7, 3), dtype=np.uint8)
X = reference.flatten(IMAGES) / 255
Y = np.array([[0, 1, 1, 1]])
BINARY_LABELS = np.arange(40).reshape(1, -1) % 2
A = np.array([[0.6, 0.01, 0.9, 0.2]])
DECREASING_COSTS = np.geomspace(0.7, 0.1, 201)
PLOT_ARGUMENTS = {
    "accuracies": (100.0, 50.0, Y, Y),
    "broadcast": (np.ones((3, 1)), np.arange(3)),
    "chain": (),
    "class_balance": (Y, Y[:, :1], SPECIAL_CLASS_NAMES),
    "columns_as_pictures": (IMAGES, {"X": reference.flatten(IMAGES)}),
    "confident_mistakes": (IMAGES, Y, A, SPECIAL_CLASS_NAMES),
    "cost_curves": ({0.1: [0.7, np.nan, np.inf]}, {0.1: DECREASING_COSTS}),
    "cost_slices": (X, Y),
    "course_map": ("cost",),
    "loss": (),
    "overfitting": (DECREASING_COSTS, DECREASING_COSTS[::-1]),
    "probabilities_by_class": (A, Y, SPECIAL_CLASS_NAMES),
    "progress": (DECREASING_COSTS, DECREASING_COSTS, DECREASING_COSTS[::100]),
    "saturation": (reference.sigmoid,),
    "weights": (np.zeros((len(X), 1)), IMAGES, Y, SPECIAL_CLASS_NAMES),
}


@pytest.fixture
def call_plot(monkeypatch):
    """Return a function that calls a plot by name, and returns its figure and MIME bundle."""
    output, create_mime_bundle = (
        SimpleNamespace(figure=None, bundle=None),
        canvas.create_mime_bundle,
    )

    def record_figure(figure_canvas, alt_text):
        output.figure = figure_canvas.figure
        return create_mime_bundle(figure_canvas, alt_text)

    def call_plot(name, *arguments):
        getattr(plots, name)(*(arguments or PLOT_ARGUMENTS[name]))
        return output

    monkeypatch.setattr(canvas, "create_mime_bundle", record_figure)
    monkeypatch.setattr(canvas, "display", lambda bundle, raw: setattr(output, "bundle", bundle))
    return call_plot


def render_plot(plot, *arguments):
    """Call `plot` with `arguments`, and return its first axes and its alt text."""
    with mock.patch(f"{plot.__module__}.show_canvas") as show_canvas:
        plot(*arguments)
    figure_canvas, alt_text = show_canvas.call_args.args
    figure_canvas.draw()
    return figure_canvas.figure.axes[0], alt_text


@pytest.mark.parametrize("name", PLOT_ARGUMENTS)
def test_plot_is_opaque_image_with_alt_text_and_labelled_axes(call_plot, name):
    output = call_plot(name)
    image = Image.open(io.BytesIO(base64.b64decode(output.bundle["image/png"])))
    assert image.mode == "RGB"
    assert image.getextrema()[0][0] < 100, "the image is blank"
    assert len(output.bundle["text/plain"]) > 30
    assert output.bundle["text/html"].startswith('<img alt="')
    assert output.bundle["text/html"].count("<") == 1
    for axes in output.figure.axes:
        if axes.lines and axes.axison:
            assert axes.get_xlabel() and axes.get_ylabel()


def test_confident_mistakes_shows_only_errors_sorted_by_confidence(call_plot):
    output = call_plot("confident_mistakes", IMAGES, Y, A, ("no", "yes"))
    captions = [text.get_text() for text in output.figure.axes[0].texts if text.get_text()]
    assert captions == [
        "is: yes\nsaid: no\n99.0% sure",
        "is: yes\nsaid: no\n80.0% sure",
        "is: no\nsaid: yes\n60.0% sure",
    ]


def test_confident_mistakes_draws_nothing_without_errors(call_plot, capsys):
    assert call_plot("confident_mistakes", IMAGES, Y, Y * 1.0, SPECIAL_CLASS_NAMES).figure is None
    assert "no mistakes" in capsys.readouterr().out


def test_accuracies_baseline_is_training_majority_class(call_plot):
    output = call_plot("accuracies", 90.0, 80.0, Y, np.array([[0, 0, 0, 0, 1]]))
    assert [bar.get_width() for bar in output.figure.axes[0].patches] == [90, 80, 75, 20, 25, 80]


def test_progress_plots_recorded_costs_at_their_steps(call_plot):
    markers = call_plot("progress").figure.axes[0].lines[1]
    assert list(markers.get_xdata()) == [0, 100, 200]


def test_cost_curves_marks_non_finite_costs_and_limits_both_axes(call_plot):
    recorded = {0.001: [0.7, 0.6, 0.5, 0.4], 0.03: [0.7, np.nan, 40.0, np.inf]}
    output = call_plot(
        "cost_curves", recorded, {0.001: DECREASING_COSTS, 0.03: np.array([0.7, 85])}
    )
    left_axes, right_axes = output.figure.axes
    marked_steps = {
        line.get_marker(): line.get_xdata()[line.get_ydata() == 2].tolist()
        for line in left_axes.lines
    }
    assert (marked_steps["x"], marked_steps["^"]) == ([100, 300], [200])
    assert left_axes.get_ylim() == right_axes.get_ylim() == (0, 2)
    for text in output.figure.get_supxlabel(), output.bundle["text/plain"]:
        assert "0.03, 2 of your 4 costs are NaN" in text and "peak is 85.0" in text


def test_cost_curves_has_no_note_for_ordinary_costs(call_plot):
    output = call_plot("cost_curves", {0.1: DECREASING_COSTS[::100]}, {0.1: DECREASING_COSTS})
    assert not output.figure.get_supxlabel() and output.figure.axes[0].get_ylim()[1] < 1


def test_fold_by_fold_plots_differences_within_each_fold(call_plot):
    arguments = toy.BOTH_FEATURES, toy.IS_DAY, np.arange(12) % 3, [0.001, 0.3], 100
    slow_costs, fast_costs = evaluation.compute_fold_costs(*arguments).T
    differences = slow_costs - fast_costs
    output = call_plot("fold_by_fold", *arguments)
    assert [line.get_ydata()[0] for line in output.figure.axes[1].lines[:3]] == list(differences)
    summary = f"by {differences.mean():.3f} ± {sem(differences):.3f} at rate 0.001"
    assert summary in output.bundle["text/plain"]


def test_weights_maps_each_weight_to_its_pixel(call_plot):
    template = np.zeros((1, *IMAGES.shape[1:]))
    template[0, 1, 4, 2] = 1
    output = call_plot("weights", reference.flatten(template), IMAGES, Y, SPECIAL_CLASS_NAMES)
    assert np.argwhere(output.figure.axes[2].images[0].get_array()).tolist() == [[1, 4]]


def test_import_loads_neither_matplotlib_nor_reference():
    code = "import sys; from helpers import plots, widgets; print(*sys.modules)"
    loaded_modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "helpers.widgets" in loaded_modules
    assert not {"matplotlib", "helpers.reference"} & set(loaded_modules)


def test_course_map_highlights_named_parts_and_rejects_unknown_names(call_plot):
    texts = call_plot("course_map", "cost").figure.axes[0].texts
    boxes = [text for text in texts if text.get_bbox_patch()]
    highlighted = [text.get_text() for text in boxes if text.get_bbox_patch().get_linewidth() > 1]
    assert highlighted == ["cost\nhow wrong?", "you are here"]
    with pytest.raises(CourseError, match="gradient"):
        plots.course_map("gradients")


@pytest.mark.parametrize(
    "classes",
    [
        ("猫", "狗"),
        ("बिल्ली", "고양이"),
        ("🐈‍⬛", "🧥"),
        ("\U0010fffd", "a letter that no font has"),
        ("photos from the garden, with cats", "photos from the garden, with dogs"),
        ("a very long class name", "a very long class name 2"),
    ],
)
def test_class_names_are_distinct_and_have_no_missing_glyphs(call_plot, classes, caplog):
    first, second = class_names.format_class_names(classes)
    assert first != second and max(len(first), len(second)) <= class_names.MAX_NAME_LENGTH
    call_plot("class_balance", Y, Y, classes)  # matplotlib warns of missing glyphs
    assert not caplog.records


def test_interrupt_during_matplotlib_import_does_not_break_next_plot():
    code = """
import signal, sys
from helpers import plots

class Interrupter:
    def find_spec(self, name, *_):
        if name == "matplotlib.ticker":
            sys.meta_path.remove(self)
            signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, Interrupter())
try:
    plots.loss()
except KeyboardInterrupt:
    print("stopped")
plots.loss()
"""
    stdout = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert stdout.startswith("stopped") and "image/png" in stdout


def test_calibration_matches_scikit_learn():
    probabilities = np.random.default_rng(0).random(BINARY_LABELS.shape)
    positive_fractions, mean_probabilities = calibration_curve(
        BINARY_LABELS[0], probabilities[0], n_bins=5, strategy="uniform"
    )
    axes, _ = render_plot(plots.calibration, probabilities, BINARY_LABELS)
    assert np.allclose(axes.lines[1].get_data(), [mean_probabilities, positive_fractions])
    axes, _ = render_plot(plots.calibration, np.ones(BINARY_LABELS.shape), BINARY_LABELS)
    assert axes.lines[1].get_xydata().tolist() == [[1, 0.5]]


def test_confusion_matches_scikit_learn():
    labels, predictions = np.random.default_rng(0).integers(0, 3, (2, 1, 50))
    axes, _ = render_plot(plots.confusion, predictions, labels, ["a", "b", "c"])
    expected = metrics.confusion_matrix(labels[0], predictions[0])
    assert np.array_equal(axes.images[0].get_array(), expected)


def test_odds_ratios_are_sorted_by_weight_magnitude():
    assert (
        "First is b: 0.25" in render_plot(plots.odds_ratios, np.log([[2], [0.25], [3]]), "abc")[1]
    )


@pytest.mark.parametrize("cost", [0.5, 1e300, np.inf, np.nan])
def test_check_up_accepts_diverging_costs(cost):
    _, alt_text = render_plot(
        plots.check_up, lambda *_: (0, 0, [0.7, cost]), toy.BOTH_FEATURES, toy.IS_DAY
    )
    assert "starts at 0.7" in alt_text and len(alt_text) < 100


def test_check_up_raises_course_error_for_unfinished_loop():
    def train_loop(*_):
        raise NotImplementedError

    with pytest.raises(CourseError, match="Delete the line"):
        plots.check_up(train_loop, toy.BOTH_FEATURES, toy.IS_DAY)
    with pytest.raises(CourseError, match="pass that function's check"):
        plots.check_up(lambda *_: None, toy.BOTH_FEATURES, toy.IS_DAY)
