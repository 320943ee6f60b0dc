"""What runs of a chain say about it, on a graph of any size, with errors or a stated confidence.

`estimates` joins the autocorrelation times (`autocorrelation`, `long_run`) with bounds on the
mixing time from above (`meeting`) and from below (`distinguishing`).
"""
