"""satl explain."""

import csv
import re
from collections import Counter, defaultdict

from support import DATA, CommandTest, column, needs_data, read_rows, write_rows


def rows_where(path, **wanted):
    return [row for row in read_rows(path) if wanted.items() <= row.items()]


class SimulatedTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.satl("demo", "--out", ".")

    def fit(self, out, *options):
        self.satl("transfer", "--source", "mouse.csv", "--target", "human.csv", "--out", out, *options)
        return f"{out}/model.h5"

    def test_the_model_alone_gives_every_table(self):
        model, other = self.fit("one"), self.fit("two", "--components", 20)
        for name in ("mouse.csv", "human.csv"):
            (self.folder / name).unlink()
        out = self.folder / "one"
        self.satl("explain", "--model", model, "--out", out, "--top", 20)

        for species, side in (("mouse", "source"), ("human", "target")):
            markers = rows_where(out / "markers.csv", species=side, label="type_1")[:20]
            line = "\t".join(["planted", "", *(row["gene"] for row in markers)])
            (self.folder / f"{species}.gmt").write_text(line)
        sets = ["--source-gene-sets", "mouse.gmt", "--target-gene-sets", "human.gmt"]
        self.satl("explain", "--model", model, "--out", out, "--top", 20, "--compare", other, *sets)
        self.assertTrue(rows_where(out / "shared_terms.csv", label="type_1", term="planted"))
        both = rows_where(out / "overlap.csv", species="target", axis="1", run_count="2")
        self.assertGreater(int(both[0]["gene_count"]), 10)
        self.assertEqual(set(column(out / "importance.csv", "measure")), {"loadings"})

        message = self.refused("explain", "--model", model, "--out", out, "--source-gene-sets", "human.gmt")
        self.assertRegex(message, "human.gmt .* human_gene_.* mouse_gene_")
        self.assertTrue((out / "shared_terms.csv").exists())
        self.satl("explain", "--model", model, "--out", out)
        self.assertFalse((out / "shared_terms.csv").exists())

    def test_features_have_no_genes_to_explain(self):
        for name in ("mouse.csv", "human.csv"):
            rows = read_rows(self.folder / name)
            write_rows(self.folder / name, [dict(list(row.items())[:30]) for row in rows])
        model = self.fit("one", "--input", "features")
        self.assertIn("no genes to explain", self.refused("explain", "--model", model, "--out", "genes"))
        self.assertFalse((self.folder / "genes").exists())


@needs_data
class PancreasTest(CommandTest):
    """Mouse to human, with all labels. Orthologs only score the result."""

    def setUp(self):
        super().setUp()
        source, target = (DATA / f"counts/baron_{name}.h5ad" for name in ("mouse", "human"))
        self.satl("transfer", "--source", source, "--target", target, "--out", ".")
        with open(DATA / "genes/human_mouse_orthologs.csv", newline="") as file:
            self.orthologs = {(human, mouse) for human, mouse in csv.reader(file) if human and mouse}

    def test_orthologs_are_among_the_analogues(self):
        one_percent = 148
        self.satl("explain", "--model", "model.h5", "--out", ".", "--analogues", one_percent)
        analogues, mouse_genes = defaultdict(list), set()
        with open(self.folder / "analogues.csv", newline="") as file:
            for species, gene, *_, analogue, _ in csv.reader(file):
                if species == "target":
                    analogues[gene].append(analogue)
                else:
                    mouse_genes.add(gene)
        in_human, in_mouse = (Counter(genes) for genes in zip(*self.orthologs))
        ortholog = {
            human: mouse
            for human, mouse in self.orthologs
            if in_human[human] == in_mouse[mouse] == 1 and mouse in mouse_genes
        }
        most_varied = [gene for gene in analogues if gene in ortholog][:100]
        found = sum(ortholog[gene] in analogues[gene] for gene in most_varied)
        print(f"{found} of 100 orthologs are in the top 1%; INS: {analogues['INS'][:5]}")
        self.assertGreaterEqual(found, 60)
        self.assertTrue({"Ins1", "Ins2"} & set(analogues["INS"][:5]))

    def test_beta_markers_secrete_and_ductal_ones_do_not(self):
        in_mouse = defaultdict(list)
        for human, mouse in sorted(self.orthologs):
            in_mouse[human].append(mouse)
        human_sets = DATA / "genes/go_bp_human.gmt"
        with open(self.folder / "mouse.gmt", "w") as file:
            for name, _, *genes in (line.split("\t") for line in human_sets.read_text().splitlines()):
                print(name, "", *(mouse for gene in genes for mouse in in_mouse[gene]), sep="\t", file=file)
        explain = ["explain", "--model", "model.h5", "--out", ".", "--analogues", 0]
        self.satl(*explain, "--source-gene-sets", "mouse.gmt", "--target-gene-sets", human_sets)
        for species in ("source", "target"):
            for label, expected in (("beta", True), ("ductal", False)):
                rows = rows_where(self.folder / "enrichment.csv", species=species, label=label)
                q = [float(row["q"]) for row in rows if re.search("(insulin|hormone) secretion", row["name"])]
                print(species, label, "q =", min(q, default="over 0.05"))
                self.assertEqual(min(q, default=1) < 0.05, expected, (species, label))
        self.assertIn("another species", self.refused(*explain, "--source-gene-sets", human_sets))
