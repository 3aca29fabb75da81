"""The stages of `logreg grade`: ingest, autograde, import manual grades and write reports."""

from helpers.instructor.pipeline.stages import GradeOptions, run_pipeline

__all__ = ["GradeOptions", "run_pipeline"]
