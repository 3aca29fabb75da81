"""Bar charts and histograms of class counts, accuracies and probabilities."""

from collections.abc import Sequence

import numpy as np

from helpers.palette import BLUE, GREY, MID_GREY
from helpers.plots.canvas import CLASS_COLOURS, Array, Axes, create_canvas, show_canvas
from helpers.plots.class_names import format_class_names

SET_NAMES = ("training set", "test set")
HATCHES = ("", "///", "...")  # a second cue beside the colour


def get_majority_class(Y: Array) -> int:
    """Return the most frequent label in `Y`, or 0 on a tie."""
    return int(Y.mean() > 0.5)


def describe_constant_predictions(Y: Array, classes: Sequence[str]) -> str:
    """Return a sentence with the accuracy on labels `Y` of always predicting each of `classes`."""
    return (
        f"Always answering {classes[0]} scores {1 - Y.mean():.1%}, "
        f"and always {classes[1]} {Y.mean():.1%}."
    )


def draw_grouped_bars(
    axes: Axes, series: dict[str, list[float]], colours: Sequence[str], number_format: str
) -> None:
    """Draw a training bar and a test bar on `axes` for each of `series`, in `colours`.

    Label each bar with its value in `number_format`.
    """
    thickness = 0.8 / len(series)
    for index, (name, values) in enumerate(series.items()):
        positions = np.arange(len(SET_NAMES)) + thickness * (index - (len(series) - 1) / 2)
        colour, hatch = colours[index], HATCHES[index]
        bars = axes.barh(
            positions, values, thickness, label=name, fc=colour, hatch=hatch, ec="white"
        )
        axes.bar_label(bars, fmt=number_format, padding=3)
    axes.set_yticks(range(len(SET_NAMES)), SET_NAMES)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def class_balance(train_y: Array, test_y: Array, classes: Sequence[str]) -> None:
    """Plot the number of examples of each of `classes` in the labels `train_y` and `test_y`."""
    counts = [[float(np.sum(label == Y)) for Y in (train_y, test_y)] for label in (0, 1)]
    names = format_class_names(classes)
    canvas, (axes,) = create_canvas(height=2.2)
    series = {f"{label}: {names[label]}": counts[label] for label in (0, 1)}
    draw_grouped_bars(axes, series, CLASS_COLOURS, "{:.0f}")
    axes.set_xlabel("number of pictures")
    sentences = [
        f"The {name} has {counts[0][i]:.0f} of {classes[0]} and {counts[1][i]:.0f} of {classes[1]}."
        for i, name in enumerate(SET_NAMES)
    ]
    show_canvas(canvas, " ".join(["Bar chart.", *sentences]))


def accuracies(train_accuracy: float, test_accuracy: float, train_y: Array, test_y: Array) -> None:
    """Plot `train_accuracy` and `test_accuracy`, in percent, beside both constant predictions.

    The baseline always predicts the majority class of `train_y`, also on the labels `test_y`.
    """
    majority_class = get_majority_class(train_y)
    model_accuracies = [train_accuracy, test_accuracy]
    baseline_accuracies = [100 * float(np.mean(majority_class == Y)) for Y in (train_y, test_y)]
    series = {
        "your model": model_accuracies,
        f"baseline: always class {majority_class}": baseline_accuracies,
        f"always class {1 - majority_class}": [100 - accuracy for accuracy in baseline_accuracies],
    }
    canvas, (axes,) = create_canvas(height=2.6)
    draw_grouped_bars(axes, series, (BLUE, GREY, MID_GREY), "{:.1f}%")
    axes.set(xlabel="accuracy (%)", xticks=range(0, 101, 20), xlim=(0, 116))
    sentences = [
        f"On the {name} the model scores {model_accuracies[i]:.1f}% "
        f"and the baseline {baseline_accuracies[i]:.1f}%."
        for i, name in enumerate(SET_NAMES)
    ]
    show_canvas(canvas, " ".join(["Bar chart.", *sentences]))


def draw_histograms(axes: Axes, probabilities: Array, Y: Array, names: Sequence[str]) -> None:
    """Draw on `axes` a histogram of `probabilities` for each label in `Y`, named by `names`.

    Class 1 is above the axis and class 0 is below it, so that neither hides the other.
    """
    bin_edges = np.linspace(0, 1, 21)
    for label, sign in [(1, 1), (0, -1)]:
        counts, _ = np.histogram(probabilities[label == Y], bin_edges)
        name = f"truly {names[label]}"
        axes.stairs(sign * counts, bin_edges, fill=True, color=CLASS_COLOURS[label], label=name)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.locator_params(axis="y", integer=True, nbins=6)
    axes.yaxis.set_major_formatter(lambda count, _: f"{abs(count):.0f}")
    axes.set(xlabel=f"probability of {names[1]}", ylabel="number of pictures")
    axes.set_xlim(-0.01, 1.01)
    axes.margins(y=0.1)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)


def probabilities_by_class(probabilities: Array, Y: Array, classes: Sequence[str]) -> None:
    """Plot a histogram of `probabilities` for each true label in `Y`, named by `classes`."""
    names = format_class_names(classes)
    canvas, (axes,) = create_canvas()
    draw_histograms(axes, probabilities, Y, names)
    means = [probabilities[label == Y].mean() for label in (0, 1)]
    alt_text = (
        f"Histograms of the probability of {classes[1]}. It averages {means[1]:.2f} for pictures "
        f"of {classes[1]} and {means[0]:.2f} for pictures of {classes[0]}."
    )
    show_canvas(canvas, alt_text)
