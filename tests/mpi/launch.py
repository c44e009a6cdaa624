"""Starts a script as a user would, but with the tests' modules."""

import os

import harness


def python(case, *arguments):
    """Runs ./whorl python in the test's folder. A hang ends it after a while, and fails the test."""
    command = (harness.ROOT / "whorl", "python", *arguments)
    return case.run_command(*command, timeout=240, DISPLAY="", PYTHONPATH=os.environ["PYTHONPATH"])
