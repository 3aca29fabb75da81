"""The lessons' static figures. Each function draws one figure and displays it with alt text."""

from helpers.plots.arrays import broadcast, sums_along_axes
from helpers.plots.curves import cost_slices, loss, saturation
from helpers.plots.debugging import check_up, loss_three_ways, symptoms
from helpers.plots.diagrams import chain, course_map
from helpers.plots.evaluation import calibration, fold_by_fold, fold_turns
from helpers.plots.images import columns_as_pictures, confident_mistakes, weights
from helpers.plots.inference import (
    show_convergence,
    show_fitted_curves,
    show_odds_ratio_intervals,
    show_separation,
)
from helpers.plots.many_classes import class_weights, confusion, softmax_map
from helpers.plots.networks import network_map, points
from helpers.plots.scores import accuracies, class_balance, probabilities_by_class
from helpers.plots.tables import feature_ranges, odds_ratios, scaling_flow
from helpers.plots.training import cost_curves, overfitting, progress

__all__ = [
    "accuracies",
    "broadcast",
    "calibration",
    "chain",
    "check_up",
    "class_balance",
    "class_weights",
    "columns_as_pictures",
    "confident_mistakes",
    "confusion",
    "cost_curves",
    "cost_slices",
    "course_map",
    "feature_ranges",
    "fold_by_fold",
    "fold_turns",
    "loss",
    "loss_three_ways",
    "network_map",
    "odds_ratios",
    "overfitting",
    "points",
    "probabilities_by_class",
    "progress",
    "saturation",
    "scaling_flow",
    "show_convergence",
    "show_fitted_curves",
    "show_odds_ratio_intervals",
    "show_separation",
    "softmax_map",
    "sums_along_axes",
    "symptoms",
    "weights",
]
