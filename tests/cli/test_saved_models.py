"""Models that released versions saved must open, and predict what they did then."""

from pathlib import Path

from support import CommandTest, read_rows

MODELS = Path(__file__).parent.parent / "models"


class SavedModels(CommandTest):
    def test_each_predicts_as_when_it_was_saved(self):
        models = sorted(MODELS.glob("*/*.h5"))
        self.assertGreaterEqual(len(models), 3)
        for model in models:
            with self.subTest(model=model):
                self.satl("predict", "--model", model, "--target", MODELS / "cells.csv", "--out", "out")
                found, expected = read_rows(self.folder / "out/labels.csv"), read_rows(model.with_suffix(".csv"))
                self.assertEqual([row["label"] for row in found], [row["label"] for row in expected])
                for now, then in zip(found, expected):
                    self.assertAlmostEqual(float(now["confidence"]), float(then["confidence"]), 3)

    def test_each_can_be_explained(self):
        for model in MODELS.glob("*/*.h5"):
            self.satl("explain", "--model", model, "--out", "out")
            genes = {row["gene"].split("_")[0] for row in read_rows(self.folder / "out/markers.csv")}
            self.assertEqual(genes, {"mouse", "human"})

    def test_format_2_keeps_its_homologs(self):
        self.satl("explain", "--model", MODELS / "format_2/pca_with_orthologs.h5", "--out", "out")
        first = read_rows(self.folder / "out/gene_pairs.csv")[0]
        self.assertEqual(list(first.values())[:5], ["1", "type_1", "1", "mouse_gene_7", "human_gene_7"])
        self.assertAlmostEqual(float(first["contribution"]), 0.170266, 5)
        for row in read_rows(self.folder / "out/analogues.csv"):
            is_pair = row["gene"].split("_")[-1] == row["analogue"].split("_")[-1]
            self.assertEqual(row["homolog"], "yes" if is_pair else "no")
