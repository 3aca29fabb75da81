"""The lessons' sliders and quizzes. Each is displayed when it is a cell's last expression."""

from helpers.widgets.arrays import matrix_product
from helpers.widgets.boundary import boundary_by_descent, boundary_by_hand
from helpers.widgets.curves import fit_by_hand, loss_slope
from helpers.widgets.debugging import central_difference
from helpers.widgets.glossary import glossary
from helpers.widgets.images import browse, classify_photo, picture_to_column
from helpers.widgets.many_classes import softmax_by_hand
from helpers.widgets.networks import network_training
from helpers.widgets.penalties import penalty
from helpers.widgets.practice import show_practice
from helpers.widgets.preview import finished_model
from helpers.widgets.quiz import quiz
from helpers.widgets.steps import step
from helpers.widgets.thresholds import roc_curve, threshold
from helpers.widgets.training import descent_on_surface, learning_rate, regularisation
from helpers.widgets.written import model_answer

__all__ = [
    "boundary_by_descent",
    "boundary_by_hand",
    "browse",
    "central_difference",
    "classify_photo",
    "descent_on_surface",
    "finished_model",
    "fit_by_hand",
    "glossary",
    "learning_rate",
    "loss_slope",
    "matrix_product",
    "model_answer",
    "network_training",
    "penalty",
    "picture_to_column",
    "quiz",
    "regularisation",
    "roc_curve",
    "show_practice",
    "softmax_by_hand",
    "step",
    "threshold",
]
