"""A bound on every start's distance from the law, from the rows of the likeliest states alone.

Norms are sums of absolute values. Write E(t) for P^t less the law in every row. Then E(t + 1) is
E(1) E(t), so each row is a combination of the rows one step earlier. The terms of a few likely
states, the hubs, are summed, and each other term is bounded by its norm. Where a step mostly lands
on a hub that loses little, and costs a small part of a whole product.
"""

import numpy as np

from exact.base.numbers import Floats, Integers, Vector
from exact.certify.certifiable import blocks

ERRORS = 16
"""In units of the slack, and as norms are at most 2: the row's own error gives 2, that of the hubs'
rows 2, their product 4, and summing the terms 4. The rest covers products of errors, up to a slack
of 1/8. Beyond that the bound is 2, which always holds."""


def norm_bounds(step: Vector, law: Vector, hubs: Integers, slacks: list[float]) -> Floats:
    """For each row of E(t), where t is the length of `slacks`.

    `slacks[i]` bounds the error of a computed row of E(i + 1) and its norm. They do not fall, and
    the first also covers the rounding of a sum with a term for each state.
    """
    rows = blocks(step, len(law))
    bounds = np.concatenate([np.abs(some - law).sum(axis=1) for some in rows]) + 4 * slacks[0]
    from_hubs = step[hubs]
    for time, slack in enumerate(slacks[:-1], 1):
        if time > 1:
            from_hubs = from_hubs @ step
        excess, others = from_hubs - law, bounds.clip(max=2)
        others[hubs] = 0
        summed = (step[:, hubs] - law[hubs]) @ excess
        bounded = np.concatenate([np.abs(some - law) @ others for some in rows])
        bounds = np.abs(summed, out=summed).sum(axis=1) + bounded + ERRORS * slack
    return np.asarray(bounds, float)
