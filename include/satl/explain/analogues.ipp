#include <satl/explain/analogues.hpp>

#include <satl/core/indices.hpp>
#include <satl/numeric/neighbours.hpp>

namespace satl {

SATL_INLINE Codes find_matched_types(const Model& model) {
    const auto& [source, target] = get_sides(model);
    if (source.profile().empty() || target.profile().empty()) {
        return {};
    }
    const auto populations = group_indices(target.types, static_cast<Code>(model.types.size()));
    Codes matched;
    for (const Code type : source.types) {
        bool has_target_cells = false;
        for (const Index group : populations[type]) {
            has_target_cells |=
                target.profile().cells[group] > 0 &&
                (model.given[type] > 0 || model.populations[group].status != Status::ambiguous);
        }
        if (has_target_cells && source.profile().cells[type] > 0) {
            matched.push_back(type);
        }
    }
    return matched;
}

SATL_INLINE TypeProfiles compute_type_profiles(const Side& side, const Codes& types) {
    const GeneProfile& profile = side.profile();
    Matrix means = Matrix::Zero(profile.means.cols(), std::ssize(types));
    for (Index column = 0; column < means.cols(); ++column) {
        double cell_count = 0;
        for (Index group = 0; group < profile.means.rows(); ++group) {
            if (side.types[group] == types[column]) {
                const auto size = static_cast<double>(side.record.group_sizes[group]);
                means.col(column) += size * profile.means.row(group).transpose();
                cell_count += size;
            }
        }
        means.col(column) /= cell_count;
    }
    means.colwise() -= Vector(means.rowwise().mean());
    const Vector norms = means.rowwise().norm();
    const Indices variable_genes =
        argsort_by(indices_where(norms.size(), [&](Index gene) { return norms(gene) > 1e-9; }),
                   [&](Index gene) { return -norms(gene); });
    return {gather(profile.genes, variable_genes), take_rows(means, variable_genes)};
}

SATL_INLINE std::vector<Analogue> find_analogues(const TypeProfiles& queries,
                                                 const TypeProfiles& candidates, Index count,
                                                 const Context& context) {
    const Neighbours neighbours =
        find_nearest_neighbours(queries.centred, candidates.centred, count, context);
    std::vector<Analogue> analogues;
    analogues.reserve(neighbours.indices.size());
    for (Index gene = 0; gene < neighbours.indices.rows(); ++gene) {
        const double variation = queries.centred.row(gene).squaredNorm();
        for (Index k = 0; k < neighbours.indices.cols(); ++k) {
            analogues.push_back({gene, neighbours.indices(gene, k), k + 1,
                                 1 - neighbours.squared_distances(gene, k) / variation});
        }
    }
    return analogues;
}

} // namespace satl
