// The paper's stimulation experiment, on SIMULATED cells: four species at four ordered time
// points, of which each is hidden in turn. The classes are stretches of one path, not clusters.
#include <satl/evaluate/evaluate.hpp>
#include <satl/evaluate/simulate.hpp>
#include <satl/label/two_step.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <cmath>
#include <format>
#include <iostream>
#include <string>
#include <vector>

namespace {

/// Cells harvested after 0, 2, 4 and 6 hours. Each responds up to an hour early or late, so
/// neighbouring time points touch, and each species has its own tempo and strengths.
satl::Species stimulated(const std::string& species) {
    constexpr satl::Index programmes = 12;
    constexpr satl::Index steps = 80;
    satl::Random random(0, "response of " + species);
    const double tempo = std::exp(0.1 * random.normal());
    const satl::Matrix strengths = 2.5 * (0.2 * random.normal(1, programmes)).array().exp();

    satl::Tissue path{
        {}, satl::Matrix(steps, programmes), satl::Vector::Constant(steps, 1.0 / steps)};
    for (satl::Index step = 0; step < steps; ++step) {
        const double hours = 8 * (static_cast<double>(step) + 0.5) / steps - 1;
        path.types.push_back(std::format("{} h", 2 * (4 * step / steps)));
        // Programmes switch on one after another, and every second one fades again.
        for (satl::Index k = 0; k < programmes; ++k) {
            const double since = tempo * hours - 0.5 * static_cast<double>(k);
            const double level =
                k % 2 == 0 ? 1 / (1 + std::exp(-2 * since)) : std::exp(-since * since / 2);
            path.programmes(step, k) = strengths(k) * level;
        }
    }
    return satl::simulate(path, {.species = species, .cells = 600, .genes = 400, .divergence = 0});
}

} // namespace

int main() {
    const satl::Names names{"mouse", "rat", "rabbit", "pig"};
    std::vector<satl::Species> species;
    for (const std::string& name : names) {
        species.push_back(stimulated(name));
    }
    const satl::Recipe discover = satl::Pipeline{}.recipe();
    satl::Recipe paper = discover;
    paper.labeler = satl::TwoStep{};

    std::cout << "Simulated time course: mean H with each time point hidden in turn\n";
    double lead = 0;
    for (std::size_t from = 0; from < names.size(); ++from) {
        const std::size_t to = (from + 1) % names.size();
        const auto score = [&](const satl::Recipe& recipe) {
            return satl::evaluate(species[from], species[to], recipe, {.mask = 1}).mean.h;
        };
        const double found = score(discover);
        const double baseline = score(paper);
        lead += (found - baseline) / static_cast<double>(names.size());
        std::cout << names[from] << " to " << names[to] << ": default "
                  << std::format("{:.3f}", found) << ", the paper's method "
                  << std::format("{:.3f}", baseline) << '\n';
    }
    std::cout << "mean lead of the default: " << std::format("{:.3f}", lead) << '\n';
}
