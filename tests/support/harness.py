"""What every Python test shares. WHORL_BUILD names the build folder, WHORL_TEST_DEVICE is CPU or GPU."""

import os
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WHORL_BUILD", ROOT / "build"))
DATA = Path(os.environ.get("WHORL_DATA", ROOT.parent / "shared" / "data"))
DEVICE = os.environ.get("WHORL_TEST_DEVICE", "CPU")
SKIPPED = 77


def skip(reason):
    print(f"Skipped: {reason}", flush=True)
    sys.exit(SKIPPED)


def main():
    """Runs the calling script's tests, and skips the script if its device is missing."""
    import capi

    if DEVICE == "GPU" and not capi.has_gpu():
        skip("there is no GPU")
    result = unittest.main(exit=False, testRunner=unittest.TextTestRunner(sys.__stderr__, verbosity=2)).result
    if not result.wasSuccessful() or result.testsRun == 0:
        sys.exit(1)
    if len(result.skipped) == result.testsRun:
        skip(result.skipped[0][1])
