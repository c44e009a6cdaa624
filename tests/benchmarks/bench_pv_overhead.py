"""What each filter adds to the C interface's time on a tiny grid."""

import statistics

import fields
import pv_trials
import timing
from pv_twins import FILTERS, compared
from trials import case


def added_time(pipeline, core):
    """The two take turns, so that both meet the same load on the machine."""
    differences = []
    for _ in range(41):
        pipeline.renew()
        differences.append(timing.once(pipeline.update) - timing.once(core))
    return {"ms added": 1e3 * statistics.median(differences)}


pv_trials.run(
    case(f"{name}, overhead", compared, fields.cube(8, "ABC"), name=name, measure=added_time) for name in FILTERS
)
