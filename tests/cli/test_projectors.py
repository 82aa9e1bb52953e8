"""LPP, LSI and the networks in the command. Training is cut short to keep the tests quick."""

import unittest

from support import DATA, CommandTest, column, needs_data, read_rows, recalls, write_rows

MOUSE = DATA / "counts/baron_mouse.h5ad"
HUMAN = DATA / "counts/baron_human.h5ad"
PARTIAL = DATA / "counts/baron_human_partial_labels.csv"


@needs_data
class ProjectorTest(CommandTest):
    def transfer(self, out, *options):
        self.satl("transfer", "--source", MOUSE, "--target", HUMAN, "--variable-genes", 400,
                  "--training-steps", 100, "--out", out, *options)
        return self.folder / out / "labels.csv"

    def check_from_counts_to_genes(self, *options):
        options += ("--target-labels", PARTIAL)
        labels = self.transfer("one", "--threads", 1, *options)
        self.assertEqual(labels.read_bytes(), self.transfer("two", "--threads", 2, *options).read_bytes())

        truth = column(self.transfer("truth", "--method", "supervised"), "label")
        pairs = [(label, row["label"]) for label, row in zip(truth, read_rows(labels), strict=True)
                 if row["status"] != "given"]
        found = recalls(*zip(*pairs))
        self.assertGreaterEqual(min(found["beta"], found["delta"]), 0.9, found)

        self.satl("predict", "--model", "one/model.h5", "--target", HUMAN, "--out", "again")
        self.assertEqual(column(self.folder / "again/labels.csv", "predicted"), column(labels, "predicted"))
        self.satl("explain", "--model", "one/model.h5", "--out", "genes")
        self.assertEqual(set(column(self.folder / "genes/importance.csv", "measure")), {"loadings"})

    def test_scetm_to_dca(self):
        self.check_from_counts_to_genes("--source-projector", "scetm", "--target-projector", "dca")

    def test_bottleneck_to_lpp(self):
        self.check_from_counts_to_genes("--source-projector", "dca", "--dca-noise", "nb",
                                        "--dca-features", "bottleneck", "--target-projector", "lpp")

    def test_scetm_for_the_target_alone(self):
        self.check_from_counts_to_genes("--target-projector", "scetm")


class LsiTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.run_demo()

    def write_as_peaks(self, name, chromosome):
        """Writes the demo's human counts with genomic intervals as column names."""
        rows = [{key if key in ("cell", "label") else f"{chromosome}:{index}000-{index}500": value
                 for index, (key, value) in enumerate(row.items())}
                for row in read_rows(self.demo / "human.csv")]
        return write_rows(self.folder / name, rows)

    def test_lsi_is_the_default_for_peaks(self):
        peaks = self.write_as_peaks("peaks.csv", "chr1")
        transfer = ("transfer", "--source", self.demo / "mouse.csv", "--target", peaks)
        self.satl(*transfer, "--out", "default")
        self.satl(*transfer, "--target-projector", "lsi", "--out", "lsi")
        labels = self.folder / "default/labels.csv"
        self.assertEqual(labels.read_bytes(), (self.folder / "lsi/labels.csv").read_bytes())

        predict = ("predict", "--model", "default/model.h5", "--target")
        self.satl(*predict, peaks, "--out", "predicted")
        self.assertEqual(column(self.folder / "predicted/labels.csv", "predicted"), column(labels, "predicted"))
        self.satl("explain", "--model", "default/model.h5", "--out", "genes")
        self.assertEqual(set(column(self.folder / "genes/importance.csv", "measure")), {"loadings"})
        other_peaks = self.write_as_peaks("other.csv", "chr2")
        self.assertIn("has 0 of the model's", self.refused(*predict, other_peaks, "--out", "other"))

    def test_binary_peaks_with_an_empty_cell_and_an_empty_peak(self):
        rows = read_rows(self.write_as_peaks("peaks.csv", "chr1"))
        peak_names = [key for key in rows[0] if key not in ("cell", "label")]
        for row in rows:
            row.update({name: int(row[name] != "0") for name in peak_names})
        rows[0].update(dict.fromkeys(peak_names, 0), label="")

        def run_transfer(name):
            self.satl("transfer", "--source", self.demo / "mouse.csv", "--method", "supervised",
                      "--target", write_rows(self.folder / f"{name}.csv", rows), "--out", name)
            return read_rows(self.folder / name / "labels.csv")

        results = run_transfer("binary")
        self.assertEqual((results[0]["label"], results[0]["status"]), ("", "unusable"))
        self.assertIn("no_values", results[0]["qc"])
        pairs = [(row["label"], row["predicted"]) for row in results if row["status"] == "given"]
        self.assertGreater(min(recalls(*zip(*pairs)).values()), 0.8)

        for row in rows:
            row["chr2:1000-1500"] = 0
        self.assertEqual(run_transfer("empty_peak"), results)


if __name__ == "__main__":
    unittest.main()
