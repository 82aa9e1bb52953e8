// CDSPP on two plain matrices of different widths. Class 3 has no label in the target.
#include <satl/align/cdspp.hpp>
#include <satl/core/random.hpp>
#include <satl/metrics/scores.hpp>

#include <iostream>
#include <vector>

namespace {

/// One row per label: its class centre plus noise, through a random linear map to `width` features.
satl::Matrix simulate_rows(const std::vector<int>& labels, satl::Index width) {
    const satl::Matrix centres = 4 * satl::Random(0, "centres").normal(8, 4);
    satl::Random random(0, "rows", width);
    satl::Matrix states = 0.2 * random.normal(std::ssize(labels), centres.cols());
    for (satl::Index row = 0; row < states.rows(); ++row) {
        states.row(row) += centres.row(labels[row]);
    }
    return satl::multiply(states, random.normal(centres.cols(), width));
}

} // namespace

int main() {
    std::vector<int> labels;
    std::vector<int> target_labels;
    for (int row = 0; row < 400; ++row) {
        labels.push_back(row % 8);
        target_labels.push_back(row % 8 == 3 ? -1 : row % 8);
    }
    const satl::Matrix source = simulate_rows(labels, 20);
    const satl::Matrix target = simulate_rows(labels, 30);

    const satl::CdsppModel model = satl::Cdspp{}.fit(source, labels, target, target_labels);

    std::cout << "axes: " << model.transform_target(target).cols() << '\n'
              << "recall of type_3: " << satl::recalls(labels, model.predict(target))[3] << '\n';
}
