// A matrix type of one's own: satl reads it in blocks of rows, and never copies it whole.
#include <satl/evaluate/simulate.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/metrics/scores.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <iostream>
#include <map>
#include <vector>

struct CountLists {
    std::vector<std::map<int, double>> cells; ///< Gene → count.
    satl::Index genes = 0;

    [[nodiscard]] satl::Index rows() const { return std::ssize(cells); }
    [[nodiscard]] satl::Index cols() const { return genes; }

    void read_rows(satl::RowRange range, satl::RowBlock& block) const {
        for (satl::Index cell = range.first; cell < range.end(); ++cell) {
            for (const auto& [gene, count] : cells[cell]) {
                block.add(gene, count);
            }
            block.end_row();
        }
    }
};
static_assert(satl::CellMatrix<CountLists>);

CountLists as_lists(const satl::Dataset& data) {
    CountLists lists{{}, data.gene_count()};
    const satl::RowBlock all = data.read({0, data.cell_count()});
    for (satl::Index cell = 0; cell < all.rows(); ++cell) {
        auto& counts = lists.cells.emplace_back();
        for (satl::Index k = 0; k < all.row(cell).size(); ++k) {
            counts[all.row(cell).columns[k]] = all.row(cell).values[k];
        }
    }
    return lists;
}

int main() {
    const auto tissue = satl::Tissue::random(6);
    const auto mouse = satl::simulate(tissue, {.species = "mouse"});
    const auto human = satl::simulate(tissue, {.species = "human"});
    const auto some_labels = satl::masked(human.labels, {"type_3"});

    const CountLists lists = as_lists(human.data);
    const auto result = satl::Pipeline{}.fit(mouse.data, mouse.labels, lists, some_labels);

    std::cout << "recall of type_3: " << satl::recalls(human.labels, result.labels)["type_3"]
              << '\n';
}
