#include <satl/evaluate/simulate.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/metrics/scores.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <iostream>

int main() {
    // Two simulated species without a gene in common. No human cell is labelled type_3.
    const auto tissue = satl::Tissue::random(6);
    const auto mouse = satl::simulate(tissue, {.species = "mouse"});
    const auto human = satl::simulate(tissue, {.species = "human"});
    const auto some_labels = satl::masked(human.labels, {"type_3"});

    const auto result = satl::Pipeline{}.fit(mouse.data, mouse.labels, human.data, some_labels);

    std::cout << "recall of type_3: " << satl::recalls(human.labels, result.labels)["type_3"]
              << '\n';
}
