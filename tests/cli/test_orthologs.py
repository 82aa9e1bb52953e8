"""--orthologs on the pancreas studies."""

import random
from statistics import mean

from support import DATA, CommandTest, column, needs_data, recalls

TABLE = DATA / "genes" / "human_mouse_orthologs.csv"
MOUSE, HUMAN, SEGERSTOLPE = (
    DATA / "counts" / f"{name}.h5ad" for name in ("baron_mouse", "baron_human", "segerstolpe_human")
)
PARTIAL = DATA / "counts" / "baron_human_partial_labels.csv"


@needs_data
class OrthologTest(CommandTest):
    def transfer(self, orthologs, labels="none", target=HUMAN, status=0):
        return self.satl("transfer", "--source", MOUSE, "--target", target, "--target-labels", labels,
                         "--orthologs", orthologs, "--out", "out", status=status)

    def recalls(self, target=HUMAN):
        self.satl("transfer", "--source", MOUSE, "--target", target, "--method", "supervised", "--out", "truth")
        return recalls(*(column(self.folder / out / "labels.csv", "label") for out in ("truth", "out")))

    def write_table(self, rows):
        path = self.folder / "pairs.tsv"
        path.write_text("".join("\t".join(row) + "\n" for row in rows))
        return path

    def test_partial_labels_name_the_hidden_types(self):
        summary = self.transfer(TABLE, PARTIAL).stdout
        self.assertIn("agree with the data (weight 1.00)", summary)
        self.assertNotIn("inferred", summary)
        found = self.recalls()
        self.assertGreaterEqual(min(found["alpha"], found["ductal"]), 0.9)

    def test_no_labels(self):
        for orthologs, target, least in (TABLE, HUMAN, 0.95), ("names", SEGERSTOLPE, 0.9):
            with self.subTest(target=target.name):
                self.assertIn("agree with the data (weight", self.transfer(orthologs, target=target).stdout)
                self.assertNotIn("given", column(self.folder / "out" / "labels.csv", "status"))
                self.assertGreaterEqual(mean(self.recalls(target).values()), least)

    def test_the_papers_method_reports_its_inferred_anchors(self):
        done = self.satl("transfer", "--source", MOUSE, "--target", SEGERSTOLPE, "--target-labels", "none",
                         "--orthologs", "names", "--method", "paper", "--out", "out")
        self.assertIn("anchors are inferred", done.stdout)

    def test_a_shuffled_table_is_ignored_or_refused(self):
        human, mouse = zip(*(line.split(",") for line in TABLE.read_text().splitlines() if line[-1] != ","))
        table = self.write_table(zip(random.Random(0).sample(mouse, len(mouse)), human))
        self.assertIn("were ignored", self.transfer(table, PARTIAL).stdout)
        self.assertIn("no better than chance", self.transfer(table, status=1).stderr)

    def test_a_table_of_transcripts_is_refused(self):
        table = self.write_table((f"ENST{i:011}", f"ENSMUST{i:011}") for i in range(100))
        message = self.transfer(table, status=1).stderr
        for part in "pairs.tsv", "ENSMUST00000000049", "transcript ids", "The source has genes such as":
            self.assertIn(part, message)
        self.assertFalse((self.folder / "out").exists())
