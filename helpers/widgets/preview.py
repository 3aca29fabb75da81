"""A preview of the finished model, for the start of the course."""

import numpy as np

from helpers.datasets import choose_learning_rate, load_dataset
from helpers.descent import Descent
from helpers.plots.class_names import format_class_names
from helpers.plots.images import IMAGES_PER_ROW, ImageGrid
from helpers.plots.scores import describe_constant_predictions
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider

STEP_COUNTS = [0, 1, 10, 100, 300, 1000, 2000]
MAX_IMAGE_COUNT = 500  # in each set, so that the course's first cell runs quickly


def finished_model() -> InteractiveFigure:
    """Return a widget that shows predictions on test images after a selected number of steps."""
    train_x, train_y, test_x, test_y, classes = load_dataset()
    train_x, train_y = train_x[:MAX_IMAGE_COUNT], train_y[:, :MAX_IMAGE_COUNT]
    test_x, test_y = test_x[:MAX_IMAGE_COUNT], test_y[:, :MAX_IMAGE_COUNT]
    X, X_test = (np.column_stack([x.ravel() for x in images]) for images in (train_x, test_x))
    descent = Descent(X / 255, train_y)
    rate = choose_learning_rate(descent.X, train_y)
    results = {step_count: descent.run(rate, step_count) for step_count in STEP_COUNTS}
    scores = {
        step_count: result.w.ravel() @ X_test / 255 + result.b
        for step_count, result in results.items()
    }

    names = format_class_names(classes)
    sample_images = test_x[: 2 * IMAGES_PER_ROW]
    grid = ImageGrid(
        2 if len(sample_images) > IMAGES_PER_ROW else 1, sample_images.shape[1:], caption_lines=2
    )

    def update(step_count: int) -> str:
        predictions = (scores[step_count] > 0).astype(int)
        is_correct = predictions == test_y[0]
        confidence = 1 / (1 + np.exp(-np.abs(scores[step_count])))
        captions = [
            f"{'✓' if is_correct[i] else '✗'} {names[predictions[i]]}\n{confidence[i]:.0%} sure"
            for i in range(len(sample_images))
        ]
        grid.set_images(sample_images, captions)
        return (
            f"At step {step_count:,} of learning from {train_y.size} pictures, it is right about "
            f"{is_correct.mean():.1%} of {test_y.size} others. "
            + describe_constant_predictions(test_y, classes)
        )

    controls = [create_slider("steps", STEP_COUNTS, initial_value=STEP_COUNTS[-1])]
    alt_text = (
        "Pictures that the model has not learnt from, each with its answer marked right or wrong."
    )
    return InteractiveFigure(grid.canvas, [grid.image, *grid.captions], update, controls, alt_text)
