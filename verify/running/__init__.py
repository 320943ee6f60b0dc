"""From claims to verdicts: plan the cases, judge them on workers, and tally the outcomes."""
