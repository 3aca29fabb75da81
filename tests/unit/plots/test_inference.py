"""The plots of lesson 14: their contents and their alt text."""

import numpy as np
import pytest

from helpers import plots
from tests.unit.plots.test_plots import SPECIAL_CLASS_NAMES, render_plot

pytestmark = pytest.mark.filterwarnings("error")


def test_convergence_plots_distance_from_last_newton_iterate():
    newton, descent = ([np.array([[x]]) for x in run] for run in ([0, 3.5, 4], [0, 1, 2, 3.0]))
    axes, alt_text = render_plot(plots.show_convergence, newton, descent)
    assert axes.lines[0].get_ydata().tolist() == [4, 0.5]
    assert "from 4 to 1 in 3 steps" in alt_text


def test_fitted_curves_are_sorted_within_each_group():
    x, A, Y = np.array([3, 1, 5, 4]), np.array([[0.9, 0.4, 0.6, 0.1]]), np.array([[1, 0, 1, 0]])
    axes, alt_text = render_plot(plots.show_fitted_curves, x, A, Y, list("aabb"), "mass")
    assert axes.lines[0].get_xydata().tolist() == [[1, 0.4], [3, 0.9]]
    assert "1 for a, 5 for b" in alt_text


@pytest.mark.parametrize("margin", [1, 1e6])
def test_forest_plot_exponentiates_intervals_and_keeps_names_as_text(margin):
    w, margins = np.array([[0.5], [2.0]]), np.array([[margin], [1]])
    names = [SPECIAL_CLASS_NAMES[0], "x" * 200]
    axes, alt_text = render_plot(
        plots.show_odds_ratio_intervals, w, w - margins, w + margins, names
    )
    assert np.allclose(axes.collections[0].get_segments()[1][:, 0], np.exp([1, 3]))
    assert alt_text.endswith(f"include 1: {names[0]}.")


def test_separation_counts_errors_of_last_boundary():
    X, Y = np.array([[1, 1, 1], [0, 2, 3], [1, 0, 2]]), np.array([[0, 1, 0]])
    history = [np.zeros((3, 1)), np.array([[-3.0], [4], [0]])]
    axes, alt_text = render_plot(plots.show_separation, X, Y, history, ["one", "a", "b"])
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("a", "b")
    assert "misclassifies 1 of 3" in alt_text and "reaches 5 after" in alt_text
