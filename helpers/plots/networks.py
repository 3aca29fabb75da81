"""Plots of a network with one hidden layer, and of its two-feature dataset."""

from helpers.palette import BLUE, GREY, ORANGE
from helpers.plots.canvas import CLASS_COLOURS, Array, Artist, Axes, create_canvas, show_canvas
from helpers.plots.diagrams import create_diagram, draw_arrow, draw_box

AXIS_LIMIT = 2  # Both axes run from -AXIS_LIMIT to AXIS_LIMIT.


def draw_points(axes: Axes, X: Array, Y: Array) -> list[Artist]:
    """Plot the two-feature examples `X` on `axes` by their labels `Y`, and return the artists."""
    artists: list[Artist] = []
    for label, marker in enumerate("o^"):
        style = {"color": CLASS_COLOURS[label], "markersize": 5, "label": f"y = {label}"}
        artists += axes.plot(*X[:, Y[0] == label], marker, **style)  # type: ignore[arg-type]
    axes.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    axes.set(
        xlim=(-AXIS_LIMIT, AXIS_LIMIT),
        ylim=(-AXIS_LIMIT, AXIS_LIMIT),
        xticks=[-1, 0, 1],
        yticks=[-1, 0, 1],
    )
    return artists


def points(X: Array, Y: Array) -> None:
    """Draw a scatter plot of the two-feature examples `X`, with a marker for each label in `Y`."""
    canvas, (axes,) = create_canvas()
    draw_points(axes, X, Y)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    show_canvas(canvas, f"{Y.size} points of two classes, placed by their two features.")


def network_map() -> None:
    """Draw a network with two inputs, three hidden neurons and one output neuron."""
    canvas, axes = create_diagram(height=6.4)
    features = [draw_box(axes, 1.5, y, f"$x_{j}$", shape="circle") for j, y in [(1, 3.9), (2, 2.3)]]
    output = draw_box(axes, 11.5, 3.1, "$\\sigma$", shape="circle")
    output.set_fontsize(18)
    for y in [4.5, 3.1, 1.7]:
        neuron = draw_box(axes, 6.5, y, "tanh", highlighted=True, shape="circle")
        for feature in features:
            draw_arrow(axes, feature, neuron, BLUE)
        draw_arrow(axes, neuron, output, BLUE)
    draw_arrow(axes, output, draw_box(axes, 14.7, 3.1, "cost"), BLUE)
    for x, title in [(1.5, "features $X$"), (6.5, "hidden layer $H$"), (11.5, "probability $A$")]:
        axes.text(x, 5.7, title, ha="center", color=GREY, size=11)
    for x, parameters in [(3.8, "$W_1,\\ b_1$"), (9.2, "$w_2,\\ b_2$")]:
        axes.text(x, 4.6, parameters, ha="center", color=BLUE, size=12)
    errors_box = draw_box(axes, 11.5, 0.4, "errors $E$")
    draw_arrow(axes, errors_box, draw_box(axes, 6.5, 0.4, "hidden errors $D$"), ORANGE)
    axes.text(9.3, 0.65, "backward", ha="center", color=ORANGE)
    alt_text = (
        "Two features feed three hidden neurons, which feed one that gives the probability. "
        "The errors flow back from that one to the hidden layer."
    )
    show_canvas(canvas, alt_text)
