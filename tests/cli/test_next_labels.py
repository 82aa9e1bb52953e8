"""Questions, their answers and coarse labels, through the command."""

import random

from support import CommandTest, column, read_rows, write_rows

TYPES = ["alpha", "beta", "gamma", "delta", "epsilon"]
TRANSFER = ("transfer", "--source", "mouse.csv", "--target", "human.csv", "--out", "out")
CELLS_PER_TYPE = 40


def write_counts(path):
    """Each type has six marker genes, and each cell is named after its type."""
    generator = random.Random(path.name)
    rows = [
        {"cell": f"{name}-{index}", "label": name, "cluster": f"k{type_index}"}
        | {f"{path.stem}{gene}": generator.randint(0, 40 if gene // 6 == type_index else 3) for gene in range(70)}
        for type_index, name in enumerate(TYPES)
        for index in range(CELLS_PER_TYPE)
    ]
    write_rows(path, rows)


def get_type(cell):
    return cell.split("-")[0]


def list_marker_genes(species, type_name):
    return [f"{species}{6 * TYPES.index(type_name) + offset}" for offset in range(6)]


class NextLabelsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out"
        write_counts(self.folder / "mouse.csv")
        write_counts(self.folder / "human.csv")
        self.labels = {f"{name}-{index}": name for name in TYPES[:3] for index in range(CELLS_PER_TYPE)}

    def run_transfer(self, *options):
        write_rows(self.folder / "some.csv", [{"cell": key, "label": label} for key, label in self.labels.items()])
        return self.satl(*TRANSFER, "--target-labels", "some.csv", *options)

    def test_answering_every_question_leaves_none(self):
        for _ in TYPES[3:]:
            summary = self.run_transfer().stdout
            top = read_rows(self.out / "next_labels.csv")[0]
            cells = top["typical_cells"].split(";")
            type_name = get_type(cells[0])
            self.assertFalse(set(cells) & set(self.labels))
            self.assertCountEqual(top["markers"].split(";"), list_marker_genes("human", type_name))
            rank = 2 if top["name_1"] == "unknown" else 1
            self.assertCountEqual(
                top[f"source_markers_{rank}"].split(";"), list_marker_genes("mouse", top[f"name_{rank}"])
            )
            self.assertRegex(summary, rf"Label next.*\n.*\n +{top['population']} +{top['name_1']} .*{top['markers']}")
            self.labels |= {f"{type_name}-{index}": type_name for index in range(CELLS_PER_TYPE)}
        self.assertNotIn("Label next", self.run_transfer().stdout)
        self.assertFalse((self.out / "next_labels.csv").exists())

    def test_a_question_names_the_unlabelled_clusters(self):
        self.run_transfer("--clusters", "cluster")
        clusters = ";".join(column(self.out / "next_labels.csv", "clusters")).split(";")
        self.assertCountEqual(clusters, ["k3", "k4"])
        self.labels["k3"] = "delta"
        self.run_transfer("--clusters", "cluster")
        self.assertEqual(column(self.out / "next_labels.csv", "clusters"), ["k4"])

    def test_a_label_with_several_rows_in_the_label_map_is_refined(self):
        (self.folder / "map.csv").write_text("from,to\nrare,delta\nrare,epsilon\nother,alpha\nother,beta\n")
        self.labels |= {f"{name}-{index}": "rare" for name in TYPES[3:] for index in range(CELLS_PER_TYPE)}
        for method in ("discover", "paper", "supervised"):
            with self.subTest(method):
                notes = self.run_transfer("--label-map", "map.csv", "--method", method).stderr
                self.assertIn("'rare' (80 cells) is a coarse label", notes)
                self.assertIn("rows of --label-map: other.", notes)
                rows = [row for row in read_rows(self.out / "labels.csv") if get_type(row["cell"]) in TYPES[3:]]
                self.assertLessEqual({row["label"] for row in rows}, {"delta", "epsilon"})
                self.assertNotIn("given", {row["status"] for row in rows})
