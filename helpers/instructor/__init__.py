"""The tools for instructors and maintainers. A handout contains none of them."""
