"""The commands on simulated data."""

import os
import re
import resource
import shutil
import signal
import subprocess

from support import SATL, CommandTest, column, read_rows, recalls, write_rows

TRANSFER = ("transfer", "--source", "mouse.csv", "--target", "human.csv", "--components", 20)
PARTIAL = (*TRANSFER, "--target-labels", "some.csv")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Commands(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.run_demo()
        cls.cells = column(cls.demo / "human.csv", "cell")
        cls.truth = column(cls.demo / "human_truth.csv", "label")
        pairs = list(zip(cls.cells, cls.truth))[::2]
        write_rows(cls.demo / "some.csv", [{"cell": c, "label": t} for c, t in pairs if t != "type_2"])

    def setUp(self):
        super().setUp()
        shutil.copytree(self.demo, self.folder, dirs_exist_ok=True)
        self.out = self.folder / "out"

    def test_the_demo_names_its_hidden_types(self):
        self.assertGreater(float(re.search(r"discover .* (\S+)\n", self.demo_text)[1]), 0.9)

    def test_help_shows_an_example_and_bad_usage_exits_2(self):
        for command in ("demo", "transfer", "predict", "evaluate", "explain", "inspect"):
            self.assertIn(f"Example:\n  satl {command}", self.satl(command, "--help").stdout)
        self.satl(status=2)
        self.assertIn("--out", self.satl(*TRANSFER, status=2).stderr)
        self.assertIn("--alpha", self.satl(*TRANSFER, "--out", "out", "--alpha", "-1", status=2).stderr)

    def test_transfer_writes_every_cell_in_order_and_predict_agrees(self):
        done = self.satl(*PARTIAL, "--out", "out", "--quiet")
        self.assertEqual(done.stderr, "")
        self.assertEqual(column(self.out / "labels.csv", "cell"), self.cells)
        self.assertGreater(min(recalls(self.truth, column(self.out / "labels.csv", "label")).values()), 0.9)

        self.satl("predict", "--model", "out/model.h5", "--target", "human.csv", "--out", "again")
        for first, second in zip(read_rows(self.out / "labels.csv"), read_rows(self.folder / "again/labels.csv")):
            if first["status"] != "given":
                self.assertEqual(first, second)
        self.assertIn(
            "0 of the model's",
            self.refused("predict", "--model", "out/model.h5", "--target", "mouse.csv", "--out", "no"),
        )

    def test_output_is_identical_on_one_and_two_threads(self):
        for method, projector in (("discover", "pca"), ("paper", "seurat"), ("supervised", "lpp")):
            for threads in (1, 2):
                options = ("--method", method, "--projector", projector, "--threads", threads)
                self.satl(*PARTIAL, *options, "--variable-genes", 300, "--alpha", "auto", "--out", threads)
            self.assertTrue(contents(self.folder / "1") == contents(self.folder / "2"), method)

    def test_labels_may_name_clusters_and_a_later_run_removes_their_table(self):
        rows = [{"cell": cell, "leiden": label[-1]} for cell, label in zip(self.cells, self.truth)]
        write_rows(self.folder / "leiden.csv", rows)
        write_rows(self.folder / "named.csv", [{"cluster": i, "label": f"type_{i}"} for i in (1, 3, 4, 5, 6, 7)])
        self.satl(*TRANSFER, "--clusters", "leiden.csv", "--target-labels", "named.csv", "--out", "out")
        self.assertEqual(column(self.out / "clusters.csv", "label"), [f"type_{i}" for i in range(1, 9)])

        (self.out / "report.html").write_text("the user's own")
        self.satl(*PARTIAL, "--out", "out")
        self.assertFalse((self.out / "clusters.csv").exists())
        self.assertEqual((self.out / "report.html").read_text(), "the user's own")

    def test_the_draft_label_map_merges_a_synonym(self):
        some = self.folder / "some.csv"
        some.write_text(some.read_text().replace("type_3", "third"))
        self.satl(*PARTIAL, "--out", "out")
        self.satl(*PARTIAL, "--label-map", "out/label_map_draft.csv", "--out", "out")
        self.assertGreater(recalls(self.truth, column(self.out / "labels.csv", "label"))["type_3"], 0.95)
        self.assertTrue((self.out / "label_map_draft.csv").exists())

    def test_the_papers_method_claims_no_probability_for_a_name(self):
        self.assertRegex(self.satl(*PARTIAL, "--method", "paper", "--out", "out").stdout, r"type_2 +- +named")

    def test_a_label_needs_the_minimum_confidence_and_a_name_a_high_one(self):
        rows = [{"cell": c, "label": t} for c, t in zip(self.cells, self.truth) if t in ("type_1", "type_3")]
        write_rows(self.folder / "two.csv", rows)
        transfer = (*TRANSFER, "--target-labels", "two.csv", "--out", "out")
        self.satl(*transfer)
        named = (row for row in read_rows(self.out / "labels.csv") if row["status"] in ("named", "ambiguous"))
        confidences = sorted({float(row["confidence"]) for row in named})
        # Midway between two printed values, so that their rounding does not matter.
        middle = len(confidences) // 2
        min_confidence = (confidences[middle - 1] + confidences[middle]) / 2
        done = self.satl(*transfer, "--min-confidence", min_confidence)
        self.assertIn("below --min-confidence", done.stdout)
        for row in read_rows(self.out / "labels.csv"):
            if row["status"] in ("named", "ambiguous"):
                confidence = float(row["confidence"])
                self.assertEqual(row["label"], row["predicted"] if confidence >= min_confidence else "")
                self.assertEqual(row["status"] == "named", confidence >= 0.9)
        predict = ("predict", "--model", "out/model.h5", "--target", "human.csv", "--out", "again")
        self.satl(*predict)
        self.assertIn("", column(self.folder / "again/labels.csv", "label"))
        self.satl(*predict, "--min-confidence", 0)
        self.assertNotIn("", column(self.folder / "again/labels.csv", "label"))

    def test_the_result_holds_each_cells_type_probabilities(self):
        self.satl(*PARTIAL, "--method", "paper", "--out", "out")
        text = self.satl("inspect", "out/result.h5ad", "--obsm", "satl_probabilities").stdout
        self.assertRegex(text, r"cells: 1500\n\w+: 8\n")
        self.assertAlmostEqual(float(re.search(r"sum: (\S+)", text)[1]), 1500, delta=30)

    def test_predict_reports_another_tissue(self):
        self.satl(*PARTIAL, "--out", "out")
        header, *lines = (self.folder / "human.csv").read_text().splitlines()
        names = header.split(",")
        (self.folder / "other.csv").write_text("\n".join([",".join(names[:2] + names[:1:-1]), *lines]))
        predict = ("predict", "--model", "out/model.h5", "--out", "again", "--target")
        self.assertIn("another tissue", self.satl(*predict, "other.csv").stdout)
        self.assertNotIn("No population", self.satl(*predict, "human.csv").stdout)

    def test_evaluate_keeps_the_labels_of_some_types(self):
        evaluate = ("evaluate", *TRANSFER[1:], "--target-labels", "human_truth.csv", "--labelled-types", 5)
        self.satl(*evaluate, "--splits", 2, "--shared-types", "--out", "out")
        self.assertEqual([masked.count("type_") for masked in column(self.out / "splits.csv", "masked")], [3, 3])
        self.satl(*evaluate, "--mask", 1, status=2)

    def test_evaluate_scores_every_split(self):
        done = self.satl("evaluate", *TRANSFER[1:], "--target-labels", "human_truth.csv", "--mask", 1, "--out", "out")
        scores = [float(score) for score in column(self.out / "splits.csv", "H")]
        self.assertEqual(len(scores), 8)
        self.assertAlmostEqual(float(done.stdout.split("H ")[-1].split()[0]), sum(scores) / 8, 2)

    def test_bad_input_is_named_and_leaves_no_output(self):
        lines = (self.folder / "human.csv").read_text().splitlines()
        broken = lambda row: "\n".join([*lines[:5], row, *lines[6:]])
        for name, text, parts in (
            ("human.csv", broken(lines[5].rsplit(",", 1)[0] + ",NaN"), ("human_gene_1200",)),
            ("human.csv", broken(lines[5].rsplit(",", 1)[0]), ("line 6",)),
            ("some.csv", "cell,label\nnobody,type_1\nnone,type_2\n", ("nobody",)),
        ):
            shutil.copytree(self.demo, self.folder, dirs_exist_ok=True)
            (self.folder / name).write_text(text)
            message = self.refused(*PARTIAL, "--out", "out")
            for part in (name, *parts):
                self.assertIn(part, message)
            self.assertFalse(self.out.exists())

    def test_too_few_labels_and_an_unwritable_folder_are_explained(self):
        self.assertIn("--target-labels", self.refused(*TRANSFER, "--target-labels", "none", "--out", "out"))
        self.assertIn("mouse.csv/out", self.refused(*PARTIAL, "--out", "mouse.csv/out"))

    def test_an_input_is_never_overwritten(self):
        shutil.copy(self.folder / "some.csv", self.folder / "labels.csv")
        before = contents(self.folder)
        self.assertIn("labels.csv", self.refused(*TRANSFER, "--target-labels", "labels.csv", "--out", "."))
        self.assertTrue(contents(self.folder) == before)

    def test_an_earlier_result_survives_a_full_disk(self):
        self.satl(*PARTIAL, "--out", "out")
        before = contents(self.out)
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
        message = self.refused(*TRANSFER, "--out", "out", "--quiet", preexec_fn=limit)
        self.assertIn("can't write", message)
        self.assertEqual(len(message.splitlines()), 1)
        self.assertTrue(contents(self.out) == before)

    def test_an_interrupted_run_leaves_nothing(self):
        command = [SATL, *map(str, PARTIAL), "--projector", "dca", "--out", "out"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as run:
            run.stderr.readline()
            os.kill(run.pid, signal.SIGTERM)
            self.assertIn("interrupted", run.stderr.read())
        self.assertNotEqual(run.returncode, 0)
        self.assertFalse(self.out.exists())
