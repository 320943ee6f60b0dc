"""Whether the output of any sampler fits a model.

Most tests add up a residual: a function of one row whose mean under the model is 0. `rows` reads
the samples and `ordering` puts them in the order drawn. In one `survey`, `identities`, `whole_law`
and `reference` add up residuals, `outliers` looks for impossible rows, and `means` compares two
averages with what is `known` exactly. `correlation` says what a row is worth, `verdict` weighs it
all, and `diagnosis` names the fault.
"""
