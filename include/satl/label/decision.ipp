#include <satl/label/decision.hpp>

namespace satl {

SATL_INLINE double compute_type_probability(Code type,
                                            const Eigen::Ref<const RowVector>& membership,
                                            std::span<const Population> groups) {
    double probability = type == no_code ? 1 - membership.sum() : 0;
    for (Index group = 0; group < membership.size(); ++group) {
        probability +=
            membership(group) * (type == no_code ? groups[group].compute_unknown_probability()
                                                 : groups[group].probabilities(type));
    }
    return std::clamp(probability, 0.0, 1.0);
}

SATL_INLINE std::vector<Decision> classify_cells(const CellClassifier& classifier,
                                                 std::span<const Population> groups,
                                                 const MatrixView& unit_features,
                                                 const Context& context) {
    std::vector<Decision> decisions(unit_features.rows());
    parallel_for(context, "labelling", Blocks{unit_features.rows()}, [&](RowRange range) {
        const auto assigned = classifier.assign(unit_features.middleRows(range.first, range.count),
                                                static_cast<Code>(groups.size()));
        for (Index i = 0; i < range.count; ++i) {
            const Code group = assigned.population[i];
            const Code type = group == no_code ? no_code : groups[group].type;
            decisions[range.first + i] = {
                group, type, group == no_code ? Status::unknown : groups[group].status,
                compute_type_probability(type, assigned.membership.row(i), groups)};
        }
    });
    return decisions;
}

} // namespace satl
