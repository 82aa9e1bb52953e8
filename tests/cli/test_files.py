"""Files as users bring them, through the command."""

import csv
import gzip
import io
import math
import random

from support import DATA, CommandTest, needs_data, read_rows


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


class Files(CommandTest):
    """Each test changes a part of the demo's target, and compares with the labels of the original."""

    @classmethod
    def setUpClass(cls):
        cls.run_demo()
        with open(cls.demo / "human.csv", newline="", encoding="utf-8") as file:
            cls.header, *cls.original = list(csv.reader(file))[:401]
        cls.expected = None

    def setUp(self):
        super().setUp()
        self.genes = self.header[2:]
        self.cells = [row[0] for row in self.original]
        self.labels = [row[1] for row in self.original]
        self.counts = [list(map(int, row[2:])) for row in self.original]
        Files.expected = Files.expected or self.transfer()

    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(text.encode(), 1) if name.endswith(".gz") else text.encode())
        return path

    def table(self):
        rows = zip(self.cells, self.labels, self.counts)
        return [["cell", "label", *self.genes]] + [[cell, label, *row] for cell, label, row in rows]

    def arguments(self, *options, target=None):
        target = target or [self.save("target.csv", as_text(self.table()))]
        common = ("--source", self.demo / "mouse.csv", "--components", 20, "--out", "out")
        return ("transfer", *common, "--target", *target, *options)

    def transfer(self, *options, target=None):
        done = self.satl(*self.arguments(*options, target=target))
        self.messages = done.stdout + done.stderr
        return read_rows(self.folder / "out/labels.csv")

    def assert_same_labels(self, rows):
        self.assertEqual([row["label"] for row in rows], [row["label"] for row in self.expected])

    def test_orientation_format_and_gene_order_change_nothing(self):
        order = random.Random(0).sample(range(len(self.genes)), len(self.genes))
        self.genes = [self.genes[j] for j in order]
        self.counts = [[row[j] for j in order] for row in self.counts]
        turned = self.save("turned.tsv.gz", as_text(zip(*self.table()), delimiter="\t"))
        self.assertEqual(self.transfer(target=[turned]), self.expected)

        entries = [(j + 1, i + 1, x) for i, row in enumerate(self.counts) for j, x in enumerate(row) if x]
        sizes = (len(self.genes), len(self.cells), len(entries))
        banner = "%%MatrixMarket matrix coordinate integer general\n"
        self.save("10x/matrix.mtx.gz", banner + as_text([sizes, *entries], delimiter=" "))
        self.save("10x/features.tsv.gz", "\n".join(self.genes))
        self.save("10x/barcodes.tsv.gz", "\n".join(self.cells))
        rows = [["Our labels", ""], ["", ""], ["Barcode", "Cell type"], *sorted(zip(self.cells, self.labels))]
        labels = self.save("labels.csv", "\ufeff" + as_text(rows, delimiter=";"))
        self.assertEqual(self.transfer("--target-labels", labels, target=["10x"]), self.expected)

    def test_two_files_are_one_data_set(self):
        header, *rows = self.table()
        parts = [self.save(f"part{i}.csv", as_text([header, *rows[i : i + 200]])) for i in (0, 200)]
        rows = self.transfer(target=parts)
        self.assertEqual([row["cell"] for row in rows], self.cells)
        self.assert_same_labels(rows)

    def test_log_values_at_any_total_give_the_labels_of_the_counts(self):
        counts = [(row, sum(row)) for row in self.counts]
        for total in (1e4, 2500):
            self.counts = [[round(math.log1p(x * total / n), 6) for x in row] for row, n in counts]
            self.assert_same_labels(self.transfer())
            self.assertIn("log values", self.messages)

    def test_fractional_counts_are_counts(self):
        self.counts = [[x * 1.14 for x in row] for row in self.counts]
        self.assert_same_labels(self.transfer())
        self.assertNotIn("log values", self.messages)

    def test_a_repeated_gene_is_summed_and_antibodies_can_be_left_out(self):
        self.genes = [*self.genes, *self.genes[:50], "AB_CD3"]
        self.counts = [
            [x // 2 for x in row[:50]] + row[50:] + [x - x // 2 for x in row[:50]] + [900 * (i % 7)]
            for i, row in enumerate(self.counts)
        ]
        self.assertEqual(self.transfer("--exclude-genes", "^AB_"), self.expected)

    def test_an_empty_cell_and_a_repeated_name_keep_their_rows(self):
        self.cells.append(self.cells[0])
        self.labels.append("")
        self.counts.append([0] * len(self.genes))
        *rows, empty = self.transfer()
        self.assert_same_labels(rows)
        self.assertEqual((empty["cell"], empty["label"], empty["status"]), (self.cells[0], "", "unusable"))
        self.assertNotIn("nan", as_text([empty.values()]).lower())
        self.assertIn("repeat", self.messages)

    def test_placeholders_are_unlabelled(self):
        words = ["NA", "nan", "Unknown", "UNASSIGNED", "unlabelled"]
        self.labels = [label or words[i % 5] for i, label in enumerate(self.labels)]
        self.assertEqual(self.transfer(), self.expected)

    def test_names_round_trip_and_none_is_a_formula(self):
        self.cells[:4] = ['a,"b"', "two\nlines", "β", "=1+1"]
        cells = [row["cell"] for row in self.transfer()]
        self.assertEqual(cells[:4], ['a,"b"', "two\nlines", "β", "'=1+1"])
        again = self.save("again.csv", (self.folder / "out/labels.csv").read_text(encoding="utf-8"))
        self.assertEqual(self.transfer("--target-labels", again)[3]["cell"], "'=1+1")

    def test_a_small_panel_needs_no_option(self):
        self.genes, self.counts = self.genes[:150], [row[:150] for row in self.counts]
        self.assertEqual(len(self.transfer()), len(self.cells))
        self.assertIn("--min-genes", self.refused(*self.arguments(), "--min-genes", 200))


class PublicFiles(CommandTest):
    @needs_data
    def test_inspect_gives_the_known_figures(self):
        for name, options, figures in [
            ("10x_v3", (), "cells: 1107\ngenes: 507\nsum: 41549\n"),
            ("10x_v2_two_genomes.h5", ("--genome", "hg19_chr21"), "cells: 12\ngenes: 343\nsum: 12\n"),
            ("anndata_v0.5.0.h5ad", (), "cells: 700\ngenes: 765\n"),
            ("anndata_v0.11.4.h5ad", (), "cells: 10\ngenes: 20\n"),
            ("anndataR_example.h5ad", ("--layer", "counts"), "cells: 50\ngenes: 100\nsum: 9805\n"),
            ("nullable_lzf_csc.h5ad", (), "5 missing"),
        ]:
            with self.subTest(name):
                self.assertIn(figures, self.satl("inspect", DATA / "formats" / name, *options).stdout)

    @needs_data
    def test_a_truncated_file_gets_one_line(self):
        (self.folder / "half.h5").write_bytes((DATA / "formats/10x_v3.h5").read_bytes()[:50_000])
        self.assertRegex(self.refused("inspect", "half.h5"), r"\Asatl: half.h5 .*truncated.*\n\Z")
