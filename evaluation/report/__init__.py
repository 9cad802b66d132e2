"""Reports: one self-contained HTML page, with its numbers beside it."""

from evaluation.report.run import write_run_report

__all__ = ["write_run_report"]
