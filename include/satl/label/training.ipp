#include <satl/label/training.hpp>

namespace satl {

SATL_INLINE TrainingSet make_source_training_set(const LabelProblem& problem,
                                                 const Context& context) {
    return {balance(problem.source, problem.source_types, problem.type_count,
                    problem.aligner.balance, context.seed),
            problem.type_count};
}

SATL_INLINE TrainingSet make_target_training_set(const LabelProblem& problem, const Codes& types,
                                                 const Context& context,
                                                 const Indices& candidates) {
    LabelledRows cells =
        balance(problem.target, types, problem.type_count, problem.aligner.balance, context.seed);
    cells.rows.conservativeResize(cells.rows.rows() + std::ssize(candidates), Eigen::NoChange);
    for (const Index cell : candidates) {
        cells.rows.row(std::ssize(cells.types)) = problem.target.row(cell);
        cells.types.push_back(no_code);
    }
    return {cells, problem.type_count};
}

SATL_INLINE Populations populations_by_type(Codes types, Code type_count) {
    Populations populations{.membership = std::move(types)};
    for (Code type = 0; type < type_count; ++type) {
        populations.groups.push_back(Population::of_type(type, type_count));
    }
    return populations;
}

} // namespace satl
