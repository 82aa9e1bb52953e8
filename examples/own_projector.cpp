// A feature extractor of one's own for the target, beside PCA for the source.
#include <satl/evaluate/simulate.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/metrics/scores.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <cmath>
#include <iostream>

/// A random projection of the square roots of each cell's gene proportions.
struct Sketch {
    satl::Matrix weights;
    satl::RowVector mean;

    [[nodiscard]] satl::Matrix transform(const satl::Dataset& data,
                                         const satl::Context& context) const {
        satl::Matrix features = -mean.replicate(data.cell_count(), 1);
        satl::for_each_block(
            data, context, "sketching", [&](satl::RowRange range, const satl::RowBlock& block) {
                for (satl::Index i = 0; i < range.count; ++i) {
                    const satl::SparseRow cell = block.row(i);
                    const double total = satl::total_of(cell);
                    for (satl::Index k = 0; k < cell.size(); ++k) {
                        features.row(range.first + i) +=
                            std::sqrt(cell.values[k] / total) * weights.row(cell.columns[k]);
                    }
                }
            });
        return features;
    }
};

struct RandomProjection {
    static constexpr bool reads_counts = true;
    satl::Index width = 60;

    [[nodiscard]] Sketch fit(const satl::Dataset& data, const satl::Context& context) const {
        Sketch sketch{satl::Random(context.seed, "sketch").normal(data.gene_count(), width),
                      satl::RowVector::Zero(width)};
        sketch.mean = sketch.transform(data, context).colwise().mean();
        return sketch;
    }
};

int main() {
    const auto tissue = satl::Tissue::random(6);
    const auto mouse = satl::simulate(tissue, {.species = "mouse"});
    const auto human = satl::simulate(tissue, {.species = "human"});
    const auto some_labels = satl::masked(human.labels, {"type_3"});

    const satl::Pipeline pipeline{satl::Pca{}, RandomProjection{}};
    const auto result = pipeline.fit(mouse.data, mouse.labels, human.data, some_labels);

    std::cout << "recall of type_3: " << satl::recalls(human.labels, result.labels)["type_3"]
              << '\n';
}
