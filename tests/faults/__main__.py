import sys

from threadpoolctl import threadpool_limits

from tests.faults import allowances, bounds


def main(words: list[str]) -> int:
    faults = [*bounds.faults(), *allowances.faults()]
    if words:
        faults = [fault for fault in faults if any(word in fault.place for word in words)]
    if not faults:
        print(f"No fault is planted in {' or '.join(words)}.")
        return 2
    planted = [fault for fault in faults if not str(fault).startswith(tuple(bounds.HARMLESS))]

    one_for_each_check = {fault.is_noticed: fault for fault in planted}
    if red := [fault for is_noticed, fault in one_for_each_check.items() if is_noticed()]:
        print(*(f"red without a fault: {fault.place}" for fault in red), sep="\n")
        return 1

    unnoticed = [fault for fault in planted if not fault.turns_red()]
    for fault in unnoticed:
        print(f"unnoticed: {fault}")
    print(
        f"{len(planted) - len(unnoticed)} of {len(planted)} faults turned something red, and "
        f"{len(faults) - len(planted)} more are listed as harmless."
    )
    return 1 if unnoticed else 0


with threadpool_limits(1):
    sys.exit(main(sys.argv[1:]))
