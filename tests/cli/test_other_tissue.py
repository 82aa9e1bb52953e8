"""A model meets the cells of a tissue that it was not fitted on."""

from support import DATA, CommandTest, column, needs_data


@needs_data
class OtherTissueTest(CommandTest):
    def test_a_pancreas_model_labels_few_blood_cells(self):
        mouse, human = (DATA / f"counts/baron_{name}.h5ad" for name in ("mouse", "human"))
        blood = DATA / "counts/kang_human_pbmc.h5ad"
        self.satl("transfer", "--source", mouse, "--target", human, "--out", "model")
        self.satl("predict", "--model", "model/model.h5", "--target", blood, "--out", "blood")
        labels = column(self.folder / "blood/labels.csv", "label")
        labelled_count = sum(label not in ("", "unknown") for label in labels)
        self.assertLess(labelled_count / len(labels), 0.03)
