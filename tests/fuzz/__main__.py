"""A long run. It prints each fault with the number of its case, then each fuzzer's tally."""

import argparse
import re
import signal
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

from tests.fuzz.campaign import Campaign, Fault
from tests.fuzz.claims import OWN, seeds_in
from tests.fuzz.fuzzers import CASES
from tests.fuzz.soundness import RULES, STRATEGIES, proofs

_GUIDED_CASES = 800_000
_HANG = 30  # seconds of processor time for one case


def _hung(*_):
    raise TimeoutError(f"no answer in {_HANG} s")


def _fault_in(fuzzer, number, campaign):
    signal.signal(signal.SIGVTALRM, _hung)
    signal.setitimer(signal.ITIMER_VIRTUAL, _HANG)
    try:
        campaign.run(fuzzer, number)
    except Fault as fault:
        return str(fault)
    except Exception:  # noqa: BLE001 (any exception is a finding)
        return traceback.format_exc()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def run(fuzzer, numbers, seeds):
    """The count of faults. Ctrl-C ends this fuzzer early, with its tally so far."""
    campaign, done, faults = Campaign(seeds), 0, 0
    with suppress(KeyboardInterrupt):
        for number in numbers:
            if cause := _fault_in(fuzzer, number, campaign):
                faults += 1
                print(f"\n{fuzzer.__name__}, case {number}: {cause}\n", flush=True)
            done += 1
    tally = ", ".join(f"{count:,} {what}" for what, count in campaign.tally.items())
    print(f"{fuzzer.__name__}: {done:,} cases, {faults} faults ({tally})", flush=True)
    if fuzzer is proofs:
        missed = [entry.name for entry in (*RULES, *STRATEGIES) if not campaign.reached[entry.name]]
        print(f"  never reached: {'; '.join(missed) or 'none'}", flush=True)
    return faults


def run_guided(first, cases):
    """In a process of its own, which libFuzzer ends at the first fault."""
    with tempfile.TemporaryDirectory() as folder:
        options = [f"-runs={cases}", f"-seed={first + 1}", f"-artifact_prefix={folder}/"]
        command = [sys.executable, "-m", "tests.fuzz.guided", folder, *options]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        print(f"\nguided: {done.stdout[-3000:]}{done.stderr[-3000:]}\n")
    counts = re.findall(r"^#(\d+)\s", done.stderr, re.MULTILINE) or [0]
    print(f"guided: {int(counts[-1]):,} cases, {int(bool(done.returncode))} faults", flush=True)
    return done.returncode


def main():
    by_name = {fuzzer.__name__: fuzzer for fuzzer in CASES}
    names = [*by_name, "guided"]
    parser = argparse.ArgumentParser("python -m tests.fuzz", description=__doc__)
    parser.add_argument("fuzzers", nargs="*", help=f"of {', '.join(names)}; by default all")
    parser.add_argument("--cases", type=int, help="for each fuzzer")
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--claims", type=Path, help="a folder with more labelled claims")
    options = parser.parse_args()
    if unknown := set(options.fuzzers) - set(names):
        parser.error(f"no such fuzzer: {', '.join(sorted(unknown))}")
    seeds = [seed for folder in filter(None, (OWN, options.claims)) for seed in seeds_in(folder)]
    faults = 0
    for name in options.fuzzers or names:
        if fuzzer := by_name.get(name):
            numbers = range(options.first, options.first + (options.cases or CASES[fuzzer][1]))
            faults += run(fuzzer, numbers, seeds)
        else:
            faults += run_guided(options.first, options.cases or _GUIDED_CASES)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
