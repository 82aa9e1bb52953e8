"""Runs the command that SATL_COMMAND names, as a user would."""

import csv
import os
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

SATL = str(Path(os.environ.get("SATL_COMMAND", "build/bin/satl")).resolve())
DATA = Path(os.environ.get("SATL_DATA_DIR", "../shared/data")).resolve()

needs_data = unittest.skipUnless(DATA.is_dir(), f"SKIPPED: {DATA} is missing; set SATL_DATA_DIR")


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def column(path, name):
    return [row[name] for row in read_rows(path)]


def recalls(truth, predicted):
    right = Counter(a for a, b in zip(truth, predicted, strict=True) if a == b)
    return {label: right[label] / count for label, count in Counter(truth).items()}


def make_class_directory(test_class):
    """Creates a temporary directory that is removed after the last test of `test_class`."""
    directory = tempfile.TemporaryDirectory()
    test_class.addClassCleanup(directory.cleanup)
    return Path(directory.name)


class CommandTest(unittest.TestCase):
    """Each test runs in an empty folder, `self.folder`."""

    @classmethod
    def run_demo(cls):
        """Saves the demo's files in `cls.demo`, for all tests of the class."""
        cls.demo = make_class_directory(cls)
        cls.demo_text = subprocess.check_output([SATL, "demo", "--out", cls.demo, "--quiet"], text=True)

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def satl(self, *arguments, status=0, **options):
        done = subprocess.run(
            [SATL, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True, **options
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def refused(self, *arguments, **options):
        """The message of a run that fails."""
        return self.satl(*arguments, status=1, **options).stderr
