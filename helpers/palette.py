"""The course's colours: the Okabe-Ito palette, distinct under any common colour blindness."""

BLUE, ORANGE, GREEN, PINK = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
GREY = "#666666"
# These two are legible on both dark and light backgrounds.
SKY_BLUE, MID_GREY = "#3A8FD0", "#888888"
# Backgrounds for black text, as RGB values from 0 to 255.
PALE_BLUE, PALE_ORANGE, PALE_GREY = (190, 220, 240), (250, 210, 175), (240, 240, 240)
