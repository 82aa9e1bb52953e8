#pragma once

#include <satl/core/random.hpp>
#include <satl/pipeline/model.hpp>

#include <format>
#include <string>

namespace satl::test {

/// A fitted projector that multiplies by fixed loadings.
struct FixedLoadingsProjection {
    Loadings given;

    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context) const {
        return to_dense(data, context) * given.weights;
    }
    [[nodiscard]] Loadings loadings() const { return given; }
};

/// 40 genes in four groups. Gene g is named `prefix` + g and is high in group g / 10, with an
/// expression that decreases in g.
inline SpeciesRecord make_toy_species(const std::string& prefix, Random& random) {
    constexpr Index gene_count = 40;
    constexpr Index cell_count = 60;
    SpeciesRecord record{.name = prefix,
                         .cells = cell_count,
                         .group_sizes = Integers(4, cell_count / 4),
                         .flagged = Integers(4)};
    GeneProfile& profile = record.profile;
    profile.cells = record.group_sizes;
    profile.means = Matrix::Constant(4, gene_count, 0.1);
    for (Index gene = 0; gene < gene_count; ++gene) {
        profile.genes.push_back(std::format("{}{}", prefix, gene));
        profile.means(gene / 10, gene) = 5 - 0.1 * static_cast<double>(gene);
    }
    profile.variances = Matrix::Constant(4, gene_count, 0.3);
    profile.detection = profile.means / 5;
    profile.correlation = 0.2 * random.normal(gene_count, 3);
    record.space.projector = AnyFittedProjector(FixedLoadingsProjection{
        {profile.genes, random.normal(gene_count, 5), Vector::LinSpaced(5, 9, 1)}});

    CellSample& sample = record.sample;
    for (Code cell = 0; cell < cell_count; ++cell) {
        sample.names.push_back(std::format("cell{}", cell));
        sample.groups.push_back(cell % 4);
    }
    sample.types = sample.groups;
    sample.features = normalize_rows(random.normal(cell_count, 5));
    sample.confidence = Vector::Ones(cell_count);
    sample.statistics = random.normal(cell_count, 3).cwiseAbs();
    sample.embedding.resize(cell_count, 0);
    return record;
}

/// A model constructed without a fit: four types, one population each, on three axes.
inline Model toy_model(std::uint64_t seed = 0) {
    Random random(seed, "toy model");
    Model model{.types = {"a", "b", "c", "d"}, .source_type_count = 4, .given = {5, 5, 5, 0}};
    for (Code type = 0; type < 4; ++type) {
        model.populations.push_back(Population::of_type(type, 4));
    }
    model.alignment.source = {random.normal(5, 3), RowVector::Zero(3)};
    model.alignment.target = {random.normal(5, 3), RowVector::Zero(3)};
    model.source = make_toy_species("m", random);
    model.target = make_toy_species("H", random);
    return model;
}

/// Makes the record equal to one that was fitted on precomputed features.
inline void remove_gene_data(SpeciesRecord& record) {
    record.space = {};
    record.profile = {};
    record.sample.statistics.resize(record.sample.features.rows(), 0);
}

} // namespace satl::test
