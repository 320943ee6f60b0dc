"""Figures and the HTML report.

The public names load when they are first used.
"""

lazy from figures.catalogue import FIGURES, make
lazy from figures.context import Context
lazy from figures.files import save
lazy from figures.plot import Plot
lazy from figures.rendering import render
lazy from figures.report.page import report_html

__all__ = ["FIGURES", "Context", "Plot", "make", "render", "report_html", "save"]
