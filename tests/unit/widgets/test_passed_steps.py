"""A function that passes its step is not blamed for the exercise that calls it."""

from helpers import widgets
from scripts.localization_corpus import check_and_localize, define_function, load_styles


def test_passed_step_is_not_listed():
    source = load_styles("helpers_1")[0]["source"].replace("np.mean(loss_of", "-np.mean(loss_of")
    function = define_function("propagate", source)
    widgets.step("loss", function.__globals__["loss_of"])
    result = check_and_localize("propagate", function)
    assert "-np.mean" in result.marked_lines[0][1]
    assert "loss_of" not in {row[3] for row in result.listing}
