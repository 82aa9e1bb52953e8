"""Label tables, the output directory and the console, through the command."""

import gzip
import os
import random
import resource
import signal
import subprocess
import time
from contextlib import suppress

from support import SATL, CommandTest, column, write_rows

TYPES = ("T cell", "B cell", "M\u00fcller")
TRANSFER = ("transfer", "--source", "source.csv", "--target", "target.csv", "--input", "features")
RESULT_NAMES = {".satl-files", "labels.csv", "model.h5", "result.h5ad", "types.csv"}


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


class TablesTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out"
        self.truth = [TYPES[cell % 3] for cell in range(90)]
        self.cells = [f"cell{cell}-1" for cell in range(90)]
        self.write_cells("source.csv", label=self.truth)
        self.write_cells("target.csv", label=self.truth)

    def write_cells(self, name, **annotations):
        generator = random.Random(name)
        rows = [
            {"cell": cell}
            | {key: values[index] for key, values in annotations.items()}
            | {f"f{axis}": generator.gauss(8 * (axis == index % 3), 1) for axis in range(4)}
            for index, cell in enumerate(self.cells)
        ]
        write_rows(self.folder / name, rows)

    def run_transfer(self, *options):
        return self.satl(*TRANSFER, "--out", "out", *options).stderr

    def start_transfer(self, *options, **keywords):
        return subprocess.Popen([SATL, *TRANSFER, "--quiet", *options], cwd=self.folder, **keywords)

    def test_each_role_has_a_column_option(self):
        rows = [
            {"": f"s1_{cell}", "lane": f"lane{index % 2}", "res.1": index % 3, "fine": label}
            for index, (cell, label) in enumerate(zip(self.cells, self.truth, strict=True))
        ]
        write_rows(self.folder / "meta.csv", rows)
        options = []
        for flag, column_flag, name in (
            ("--target-labels", "--target-label-column", "fine"),
            ("--clusters", "--cluster-column", "res.1"),
            ("--batch", "--batch-column", "lane"),
        ):
            self.assertIn(f"with {column_flag}", self.refused(*TRANSFER, "--out", "out", *options, flag, "meta.csv"))
            options += [flag, "meta.csv", column_flag, name]
        self.assertIn("90 of 90 rows match", self.run_transfer(*options))
        self.assertEqual(column(self.out / "labels.csv", "label"), self.truth)
        self.assertEqual(column(self.out / "clusters.csv", "cluster"), ["0", "1", "2"])
        self.assertIn("lane1", column(self.out / "types.csv", "batches")[0])

    def test_a_donor_column_is_the_default_batch(self):
        self.write_cells("target.csv", label=self.truth, donor_id=[71, 72] * 45)
        self.assertRegex(self.run_transfer(), "donor_id .* --batch")
        self.assertIn("72 50%", column(self.out / "types.csv", "batches")[0])
        self.assertNotIn("donor_id gives", self.run_transfer("--batch", "none"))
        self.assertEqual(set(column(self.out / "types.csv", "batches")), {""})

    def test_the_output_has_one_spelling_per_type(self):
        spellings = ["t_cell", "B-Cell", "Mu\u0308ller", "T.cell", "b cell", "m\u00fcller"]
        self.write_cells("target.csv", label=spellings * 15)
        self.write_cells("source.csv", label=["T Cell", *self.truth[1:]])
        self.run_transfer()
        self.assertEqual(column(self.out / "labels.csv", "label"), self.truth)
        self.assertEqual(column(self.out / "labels.csv", "predicted"), self.truth)

    def test_only_unused_label_map_rows_are_reported(self):
        self.write_cells("target.csv", label=[label.replace("T cell", "T") for label in self.truth])
        (self.folder / "map.csv").write_text("from,to\nT,T cell\nB cells,B cell\n")
        self.assertIn("rows of --label-map: B cells.", self.run_transfer("--label-map", "map.csv"))

    def test_a_file_of_the_user_survives(self):
        self.run_transfer()
        self.run_transfer("--seed", 1)
        with open(self.out / "labels.csv", "a", encoding="utf-8") as file:
            file.write("edited\n")
        before = read_directory(self.out)
        self.assertIn("labels.csv", self.refused(*TRANSFER, "--out", "out"))
        self.assertEqual(read_directory(self.out), before)

    def test_commands_keep_each_others_results(self):
        self.run_transfer("--report")
        before = read_directory(self.out)
        del before[".satl-files"]
        self.satl("evaluate", *TRANSFER[1:], "--mask", 1, "--report", "--out", "out")
        predict = ("predict", "--model", "out/model.h5", "--target", "target.csv", "--out")
        self.assertIn("satl transfer", self.refused(*predict, "out"))
        self.assertLessEqual(before.items(), read_directory(self.out).items())

        (self.folder / "other").mkdir()
        (self.folder / "other/model.h5").write_text("another model")
        self.assertIn("model.h5", self.refused(*predict, "other"))

    def test_predict_attributes_quality_options_to_transfer(self):
        generator = random.Random(0)
        rows = [
            {"cell": cell, "label": label}
            | {f"Gene{gene}": generator.randrange(1, 40 if gene % 3 == index % 3 else 4) for gene in range(300)}
            for index, (cell, label) in enumerate(zip(self.cells, self.truth, strict=True))
        ]
        write_rows(self.folder / "counts.csv", rows)
        self.satl("transfer", "--source", "counts.csv", "--target", "counts.csv", "--out", "out")
        notes = self.satl("predict", "--model", "out/model.h5", "--target", "counts.csv", "--out", "more").stderr
        self.assertIn("(--mito-genes of satl transfer)", notes)
        self.assertNotIn("`", notes)

    def test_two_runs_at_once_leave_the_files_of_one(self):
        expected = []
        for seed in (1, 2):
            self.run_transfer("--seed", seed)
            expected.append(read_directory(self.out))
        runs = [self.start_transfer("--seed", seed, "--out", "new/out", stdout=subprocess.DEVNULL) for seed in "12"]
        self.assertEqual([run.wait() for run in runs], [0, 0])
        self.assertIn(read_directory(self.folder / "new/out"), expected)

    def test_sigint_while_writing_exits_with_130(self):
        # A full pipe as standard output keeps the process alive until it has the signal.
        read_end, write_end = os.pipe()
        os.set_blocking(write_end, False)
        with suppress(BlockingIOError):
            while True:
                os.write(write_end, bytes(4096))
        os.set_blocking(write_end, True)
        run = self.start_transfer(
            "--out",
            "out",
            stdout=write_end,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.close(write_end)
        while not self.out.exists() and run.poll() is None:
            time.sleep(0.0005)
        run.send_signal(signal.SIGINT)
        with open(read_end, "rb") as pipe:
            pipe.read()
        self.assertEqual(run.wait(), 130)
        if self.out.exists():
            names = set(os.listdir(self.out))
            self.assertLessEqual(RESULT_NAMES, names)
            self.assertEqual([name for name in names if name.startswith(".")], [".satl-files"])

    def test_invalid_numbers_are_usage_errors(self):
        for flag, value in (
            ("--max-mito", "nan"),
            ("--alpha", "nan"),
            ("--alpha", "inf"),
            ("--seed", "-1"),
            ("--seed", 2**64),
            ("--threads", ""),
        ):
            self.assertIn(flag, self.satl(*TRANSFER, "--out", "out", flag, value, status=2).stderr)
        self.satl("explain", "--model", "model.h5", "--out", "out", "--max-q", "nan", status=2)
        self.satl(*TRANSFER, "--out", "", status=2)

    def test_control_characters_do_not_reach_the_terminal(self):
        controls = "\x1b\x07\x9b\u202e"
        self.write_cells("source.csv", label=[f"{label}{controls}" for label in self.truth])
        self.write_cells("target.csv", label=[f"{label}{controls}".lower() for label in self.truth])
        for arguments, status in (
            ((*TRANSFER, "--out", "out"), 0),
            (("inspect", "source.csv"), 0),
            (("inspect", controls), 1),
            (("inspect", "source.csv", f"--x{controls}"), 2),
        ):
            process = self.satl(*arguments, status=status)
            self.assertIn("???", process.stdout + process.stderr)
            self.assertFalse(set(controls) & set(process.stdout + process.stderr))

    def test_an_oversized_label_table_is_refused_before_it_is_parsed(self):
        def limit_memory():
            resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

        rows = b"cell,label\n" * 2**20
        (self.folder / "large.csv.gz").write_bytes(gzip.compress(rows) * 100)
        with open(self.folder / "large.csv", "wb") as file:
            file.write(rows)
            file.truncate(2**30 + 1)
        for name in ("large.csv", "large.csv.gz"):
            options = ("--out", "out", "--threads", 1, "--target-labels", name)
            self.assertIn("limit of 1 GiB", self.refused(*TRANSFER, *options, preexec_fn=limit_memory))
