#include <satl/evaluate/simulate.hpp>

namespace satl {

SATL_INLINE Tissue Tissue::random(Index type_count, std::uint64_t seed) {
    constexpr Index programme_count = 24;
    Random random(seed, "tissue");
    Tissue tissue{{}, Matrix::Zero(type_count, programme_count), Vector(type_count)};
    for (Index type = 0; type < type_count; ++type) {
        tissue.types.push_back(std::format("type_{}", type + 1));
        const RowVector parent =
            tissue.programmes.row(random.uniform_index(std::max<Index>(1, type)));
        tissue.programmes.row(type) =
            parent + (0.5 + random.uniform()) * random.normal(1, programme_count);
        tissue.shares(type) = 1 / static_cast<double>(type + 2);
    }
    tissue.programmes.rowwise() -= RowVector(tissue.programmes.colwise().mean());
    tissue.shares /= tissue.shares.sum();
    return tissue;
}

namespace detail {

inline double draw_poisson(double mean, Random& random) {
    if (mean > 30) {
        return std::max(0.0, std::round(mean + std::sqrt(mean) * random.normal()));
    }
    double count = 0;
    double term = std::exp(-mean);
    double remaining_probability = random.uniform() - term;
    while (remaining_probability > 0 && term > 0) {
        term *= mean / ++count;
        remaining_probability -= term;
    }
    return count;
}

} // namespace detail

SATL_INLINE Species simulate(const Tissue& tissue, const SimulationOptions& options) {
    Random species_random(options.seed, options.species);
    const Index width = tissue.programmes.cols();
    const Matrix effects = species_random.normal(width, options.genes) * (0.6 / std::sqrt(width));
    const RowVector levels = species_random.normal(1, options.genes);
    const Matrix centres =
        tissue.programmes +
        options.divergence * species_random.normal(tissue.programmes.rows(), width);

    Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> counts(options.cells,
                                                                                 options.genes);
    DatasetInfo info{.kind = ValueKind::counts,
                     .origin = std::format("the simulated {}", options.species)};
    Labels labels;
    Random random(options.seed, options.species, options.draw + 1);
    for (Index cell = 0; cell < options.cells; ++cell) {
        const Index type = draw_weighted_index(tissue.shares, random);
        const RowVector state = centres.row(type) + options.cell_noise * random.normal(1, width);
        RowVector rates = (levels + multiply(state, effects)).array().exp();
        rates *= options.depth * std::exp(0.3 * random.normal()) / rates.sum();
        for (Index gene = 0; gene < options.genes; ++gene) {
            counts(cell, gene) = static_cast<float>(detail::draw_poisson(rates(gene), random));
        }
        labels.push_back(tissue.types[type]);
        info.cells.push_back(std::format("{}_cell_{}", options.species, cell + 1));
    }
    for (Index gene = 0; gene < options.genes; ++gene) {
        info.genes.push_back(std::format("{}_gene_{}", options.species, gene + 1));
    }
    return {Dataset(std::move(counts), std::move(info)), std::move(labels)};
}

} // namespace satl
