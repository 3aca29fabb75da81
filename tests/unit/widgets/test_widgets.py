"""The sliders, the photo upload, the quizzes, the model answers and the glossary."""

import datetime
import html
import io
import re
from unittest import mock

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import (
    accuracy_score,
    auc,
    confusion_matrix,
    precision_score,
    recall_score,
    roc_auc_score,
)
from tqdm import tqdm

from helpers import descend, load_dataset, plots, reference, widgets
from helpers.descent import Descent
from helpers.errors import CourseError
from helpers.widgets import toy, written
from helpers.widgets.quiz import load_questions
from tests.support.paths import ROOT

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
IMAGES = RNG.integers(0, 256, (25, 6, 4, 3), dtype=np.uint8)
Y = np.arange(25).reshape(1, -1) % 2
CLASSES = ("night", "day")
PROBABILITIES = np.random.default_rng(0).random((1, 40)).round(2)
BINARY_LABELS = np.arange(40).reshape(1, -1) % 2
QUIZZES = load_questions()


def read_caption(widget, *values):
    """Set the controls of `widget` to `values`, and return its caption."""
    for control, value in zip(widget.controls, values, strict=False):
        control.value = value
    return re.search("<p .*?>(.*)</p>", widget.output_widget.value, re.DOTALL)[1]


def create_upload(name, content):
    timestamp = datetime.datetime.now(datetime.UTC)
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    return (file | {"last_modified": timestamp},)


def test_widget_displays_deterministic_static_fallback():
    with mock.patch("helpers.widgets.interactive_figure.display") as display:
        for _ in range(2):
            widgets.picture_to_column()._ipython_display_()
    live, static, live_again, static_again = (call.args[0] for call in display.call_args_list)
    assert "application/vnd.jupyter.widget-view+json" in live
    assert (live["text/plain"], static) == (live_again["text/plain"], static_again)
    assert f'alt="{static["text/plain"]}"' in static["text/html"]


def test_restoring_slider_value_restores_frame():
    widget = widgets.fit_by_hand(reference.sigmoid)
    weight, initial_html = widget.controls[0], widget.output_widget.value
    initial_value, weight.value = weight.value, -3
    assert widget.output_widget.value != initial_html
    weight.value = initial_value
    assert widget.output_widget.value == initial_html


def test_browse_clears_unused_cells_on_last_page():
    widget = widgets.browse(IMAGES, Y, CLASSES)
    assert read_caption(widget, 3).startswith("Pictures 24 to 24")
    assert [text.get_text() for text in widget.dynamic_artists[1:]] == ["0: night"] + [""] * 11


def test_picture_to_column_maps_entry_to_pixel():
    assert "picture[1, 0, 2]: the blue" in read_caption(widgets.picture_to_column(), 11)


def test_fit_by_hand_reports_flat_curve_for_zero_weight():
    assert "is flat" in read_caption(widgets.fit_by_hand(reference.sigmoid), 0, 1)


def test_loss_slope_equals_prediction_error():
    a = reference.sigmoid(-2)
    caption = read_caption(widgets.loss_slope(reference.sigmoid), -2)
    assert f"{a:.3f} when y = 0, and {a - 1:.3f} when y = 1" in caption


def test_descent_on_surface_uses_student_optimize_and_suppresses_output(capsys):
    widget = widgets.descent_on_surface(lambda *arguments: reference.optimize(*arguments, True))
    read_caption(widget, 0.5)
    params, _, _ = reference.optimize(np.zeros((1, 1)), 0, toy.BRIGHTNESS, toy.IS_DAY, 60, 0.5)
    assert widget.dynamic_artists[0].get_xydata()[-1] == pytest.approx(
        [params["w"].item(), params["b"]]
    )
    assert capsys.readouterr().out == ""


def test_threshold_metrics_match_scikit_learn():
    probabilities = RNG.random(Y.shape)
    widget = widgets.threshold(probabilities, Y, CLASSES)
    caption = read_caption(widget, 0.3)
    for name, score in [
        ("accuracy", accuracy_score),
        ("precision", precision_score),
        ("recall", recall_score),
    ]:
        assert f"{name} {score(Y[0], probabilities[0] > 0.3):.1%}" in caption
    assert "precision undefined" in read_caption(widget, 1)


def test_learning_rate_slider_spans_safe_rate():
    descent = Descent(reference.flatten(IMAGES) / 255, Y)
    widget = widgets.learning_rate(descent, 50)
    rates = [rate for _, rate in widget.controls[0].options]
    assert rates[0] < descent.safe_rate / 50 and rates[-1] > descent.safe_rate * 50
    assert "never rose" in read_caption(widget, rates[0])
    assert "it rose on" in read_caption(widget, rates[-1])


def test_classify_photo_resizes_upload_and_escapes_names():
    widget = widgets.classify_photo(lambda x: x.mean() / 255, IMAGES[0], ("night", "$<day>$"))
    file = io.BytesIO()
    Image.new("L", (300, 200), 204).save(file, "png")
    assert read_caption(widget, create_upload("<i>.png", file.getvalue())) == (
        "&lt;i&gt;.png: the model says <span>$</span>&lt;day&gt;<span>$</span>, 80.0% sure."
    )
    assert widget.dynamic_artists[0].get_array().shape == IMAGES[0].shape


def test_classify_photo_reports_invalid_upload():
    widget = widgets.classify_photo(lambda x: 0.5, IMAGES[0], CLASSES)
    assert "Cannot read notes.jpg" in read_caption(
        widget, create_upload("notes.jpg", b"some words")
    )


@pytest.mark.parametrize("name", QUIZZES)
def test_quiz_has_one_correct_choice_and_collapsed_feedback(name):
    quiz, choices = widgets.quiz(name), QUIZZES[name]["choices"]
    markup = quiz._repr_html_()
    assert markup.count("<details") == len(choices) >= 3
    assert markup.count("✓") == 1
    assert not re.search("✓|✗", re.sub("</summary>.*?</details>", "", markup) + repr(quiz))
    assert len({choice["feedback"] for choice in choices}) == len(choices)


def test_each_lesson_has_one_to_three_quizzes_and_all_are_used():
    lessons = (ROOT / "lessons").glob("*.md")
    quiz_names = [
        re.findall(r'quiz\("(\w+)"\)', path.read_text(encoding="utf-8")) for path in lessons
    ]
    assert {len(names) for names in quiz_names} <= {1, 2, 3}
    assert sorted(name for names in quiz_names for name in names) == sorted(QUIZZES)


def test_unknown_quiz_error_lists_valid_names():
    with pytest.raises(CourseError, match="broadcasting"):
        widgets.quiz("broadcast")


@pytest.mark.parametrize(
    "draw_figure",
    [
        widgets.fit_by_hand,
        widgets.boundary_by_hand,
        widgets.loss_slope,
        widgets.descent_on_surface,
        widgets.boundary_by_descent,
        widgets.softmax_by_hand,
        plots.saturation,
    ],
)
def test_unfinished_answer_raises_course_error(draw_figure):
    def answer(*_):
        raise NotImplementedError

    with pytest.raises(CourseError, match="your answer, which is not written yet"):
        draw_figure(answer)
    with pytest.raises(CourseError, match="pass that function's check"):
        draw_figure(lambda *_: None)


def test_widget_shows_update_error_and_recovers():
    widget = widgets.loss_slope(lambda z: 1 / z)
    assert "ZeroDivisionError" in read_caption(widget, 0)
    assert "a = 0.500" in read_caption(widget, 2)


def test_fit_by_hand_counts_with_student_sigmoid():
    assert "8 of 12" in read_caption(widgets.fit_by_hand(reference.sigmoid))
    assert "4 of 12" in read_caption(widgets.fit_by_hand(lambda z: reference.sigmoid(-z)))


def test_progress_bar_in_answer_is_suppressed(capsys):
    def optimize(*arguments):
        return [reference.optimize(*arguments) for _ in tqdm([0])][0]

    read_caption(widgets.descent_on_surface(optimize), 0.5)
    assert capsys.readouterr() == ("", "")


def test_boundary_line_has_zero_score():
    widget = widgets.boundary_by_hand(reference.sigmoid)
    for w1, w2, b in [(2, 0, -3), (0, -1, 2), (1.5, 2, -8)]:
        read_caption(widget, w1, w2, b)
        assert widget.dynamic_artists[1].get_xydata() @ [w1, w2] + b == pytest.approx([0, 0])
    read_caption(widget, 0, 0, 1)
    assert widget.dynamic_artists[1].get_xydata().size == 0


@pytest.mark.parametrize(("background", "shadow"), [(255, 0), (200, 0.25), (0, 0)])
def test_garment_prediction_is_robust_to_uniform_background(background, shadow):
    coats = load_dataset("coats")
    result = descend(reference.flatten(coats.train_x) / 255, coats.train_y, 0.005, 2000)

    def predict_probability(image):
        return reference.sigmoid(image.ravel() / 255 @ result.w + result.b).item()

    widget = widgets.classify_photo(predict_probability, coats.test_x[0], coats.classes)
    matches = []
    for image in coats.test_x[:40]:
        shades = background * (1 - image / 255) if background else image
        photo, file = Image.new("RGB", (400, 300), (background,) * 3), io.BytesIO()
        photo.paste(Image.fromarray(shades.astype(np.uint8)).resize((220, 220)), (40, 50))
        illumination = np.linspace(1 - shadow, 1, 400).reshape(-1, 1)
        Image.fromarray((illumination * photo).astype(np.uint8)).save(file, "jpeg")
        caption = widget.update(create_upload("mine.jpg", file.getvalue()))
        matches.append(("says coat" in caption) == (predict_probability(image) > 0.5))
    assert np.mean(matches) > 0.85


@pytest.mark.parametrize("size", [(1, 1), (900, 2), (50, 50)])
def test_blank_photo_converts_to_black_garment_image(size):
    widget = widgets.classify_photo(lambda x: 0.5, load_dataset("coats").test_x[0], CLASSES)
    file = io.BytesIO()
    Image.new("RGB", size, "white").save(file, "png")
    assert "the model says" in read_caption(widget, create_upload("blank.png", file.getvalue()))
    assert not widget.dynamic_artists[0].get_array().any()


def test_learning_rate_slider_limits_example_count():
    X, labels = RNG.random((3, 450)), np.arange(450).reshape(1, -1) % 2
    for descent in Descent(X, labels), Descent(X, labels, X, labels):
        assert "only the first 400" in read_caption(widgets.learning_rate(descent, 10))


def test_matrix_product_caption_expands_selected_column():
    widget = widgets.matrix_product(np.array([[2, -1]]), np.array([[1, 2, 3], [4, 5, 7]]))
    assert read_caption(widget, 2) == "Column 2: (2 × 3) + (-1 × 7) = -1."


def test_central_difference_error_is_lowest_at_intermediate_h():
    widget, errors = widgets.central_difference(), {}
    for _, h in widget.controls[0].options:
        read_caption(widget, h)
        errors[h] = widget.dynamic_artists[1].get_ydata()[0]
    assert 1e-7 < min(errors, key=errors.get) < 1e-3
    assert errors[2] > 0.1 and errors[1e-16] > 0.01
    assert errors[0.1] / errors[0.01] == pytest.approx(100, rel=0.05)


def test_roc_curve_area_and_marker_match_scikit_learn():
    widget = widgets.roc_curve(PROBABILITIES, BINARY_LABELS)
    curve = widget.canvas.figure.axes[1].lines[0].get_data()
    assert auc(*curve) == pytest.approx(roc_auc_score(BINARY_LABELS[0], PROBABILITIES[0]))
    read_caption(widget, 0.3)
    expected_rates = confusion_matrix(BINARY_LABELS[0], PROBABILITIES[0] > 0.3, normalize="true")[
        :, 1
    ]
    assert widget.dynamic_artists[1].get_xydata()[0] == pytest.approx(expected_rates)


def test_penalty_caption_describes_selected_run():
    weights = {0: np.array([[3.0], [4.0]]), 0.1: np.array([[0.6], [0.8]])}
    widget = widgets.penalty(weights, {0: np.array([0.3, 0.1, 0.2]), 0.1: np.array([3, 2, 1])})
    assert re.search(r"step 1 \(0.100\) and ends at 0.200.*5.0", read_caption(widget, 0))
    assert re.search(r"step 2 .*w ends at 1.0", read_caption(widget, 0.1))


def test_softmax_is_shift_invariant_and_uniform_at_zero_scale():
    widget = widgets.softmax_by_hand(reference.softmax)
    assert read_caption(widget, 2, 0) == read_caption(widget, 2, 4)
    assert read_caption(widget, 2, 4, 0).count("33.3%") == 3


def test_network_training_draws_hidden_neuron_boundaries():
    shapes = {"W1": (2, 3), "b1": (3, 1), "w2": (3, 1), "b2": ()}
    zeros = {name: np.zeros(shape) for name, shape in shapes.items()}
    params = {name: RNG.normal(size=shape) for name, shape in shapes.items()}
    X = RNG.normal(size=(2, BINARY_LABELS.size))
    widget = widgets.network_training(reference.forward, [zeros, params], X, BINARY_LABELS)
    for j, line in enumerate(widget.dynamic_artists[1:4]):
        assert reference.forward(params, line.get_xydata().T)[0][j] == pytest.approx([0, 0])
    assert read_caption(widget, 0) == "Step 0: cost 0.693, with 20 of 40 right."


@pytest.mark.parametrize("name", ["written_overfitting", "written_learning_rate"])
def test_model_answer_is_collapsed_and_hidden_in_handout_and_nbgrader(name, monkeypatch):
    assert re.search("<details.*training cost.*Mark your own", widgets.model_answer(name).markup)
    with monkeypatch.context() as patch:
        patch.setenv("NBGRADER_EXECUTION", "autograde")
        assert "cost" not in widgets.model_answer(name).markup
    monkeypatch.setattr(written, "HAS_SOLUTIONS", False)
    assert "cost" not in widgets.model_answer(name).markup


def test_glossary_terms_appear_in_referenced_lessons():
    entries = re.findall(r">([^<>]+)</td><td[^>]*>[^<]*Lesson (\d+)", widgets.glossary().markup)
    assert len(entries) > 40
    for term, lesson_number in entries:
        (lesson,) = (ROOT / "lessons").glob(f"{int(lesson_number):02}_*.md")
        assert html.unescape(term).lower() in lesson.read_text(encoding="utf-8").lower(), term
