#include <satl/label/problem.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/label/detail/require_codes.hpp>

#include <limits>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

inline SharedRows gather_shared_rows(const SharedRows& rows, const Indices& indices) {
    return indices == make_index_range(rows.rows()) ? rows : SharedRows(take_rows(rows, indices));
}

} // namespace detail

SATL_INLINE void LabelProblem::validate() const {
    aligner.validate();
    if (source_type_count < 1 || source_type_count > type_count) {
        throw InputError("source_type_count must be in [1, {}], got {}", type_count,
                         source_type_count);
    }
    detail::require_codes("source_types", source_types, source.rows(), 0, source_type_count);
    detail::require_codes("target_types", target_types, target.rows(), no_code, type_count);
    for (const auto& [name, codes] :
         {std::pair{"target_batches", &target_batches}, {"target_clusters", &target_clusters}}) {
        detail::require_codes(name, *codes, codes->empty() ? 0 : target.rows(), no_code,
                              std::numeric_limits<Code>::max());
    }
    coarse_types.validate(target.rows(), type_count);
    if ((source_counts && source_counts->cell_count() != source.rows()) ||
        (target_counts && target_counts->cell_count() != target.rows())) {
        throw InputError("source_counts must have {} rows, and target_counts {}", source.rows(),
                         target.rows());
    }
    const Index present_count = std::ssize(find_shared_types(source_types, source_type_count));
    if (present_count < source_type_count) {
        throw InputError("all {} source types must have a cell, got {}; call remove_unused_types",
                         source_type_count, present_count);
    }
    if (const auto count = find_shared_types(target_types, source_type_count).size();
        count < 2 && !evidence) {
        throw InputError("at least two types must be labelled in both species, got {}", count);
    }
}

SATL_INLINE Codes find_shared_types(const Codes& target_types, Code source_count) {
    std::vector<bool> is_labelled(source_count);
    for (const Code type : target_types) {
        if (type != no_code && type < source_count) {
            is_labelled[type] = true;
        }
    }
    Codes shared;
    for (Code type = 0; type < source_count; ++type) {
        if (is_labelled[type]) {
            shared.push_back(type);
        }
    }
    return shared;
}

SATL_INLINE TypeOrder order_present_types(const Codes& source_types, const Codes& target_types,
                                          Code type_count) {
    TypeOrder order{.new_codes = Codes(type_count, no_code)};
    const auto append_types = [&](const Codes& cell_types) {
        for (const Code type : find_shared_types(cell_types, type_count)) {
            if (order.new_codes[type] == no_code) {
                order.new_codes[type] = static_cast<Code>(order.old_codes.size());
                order.old_codes.push_back(type);
            }
        }
    };
    append_types(source_types);
    order.source_count = static_cast<Code>(order.old_codes.size());
    append_types(target_types);
    return order;
}

SATL_INLINE Codes remap_codes(Codes codes, const Codes& mapping) {
    for (Code& code : codes) {
        code = code == no_code ? no_code : mapping[code];
    }
    return codes;
}

SATL_INLINE LabelProblem select_rows(const LabelProblem& problem, const Indices& source_rows,
                                     const Indices& target_rows) {
    LabelProblem subset = problem;
    subset.source = detail::gather_shared_rows(problem.source, source_rows);
    subset.target = detail::gather_shared_rows(problem.target, target_rows);
    subset.source_types = gather(problem.source_types, source_rows);
    for (Codes* codes : {&subset.target_types, &subset.target_batches, &subset.target_clusters}) {
        if (!codes->empty()) {
            *codes = gather(*codes, target_rows);
        }
    }
    subset.coarse_types = problem.coarse_types.select_cells(target_rows);
    if (problem.source_counts) {
        subset.source_counts = problem.source_counts->select_cells(source_rows);
    }
    if (problem.target_counts) {
        subset.target_counts = problem.target_counts->select_cells(target_rows);
    }
    if (problem.evidence) {
        subset.evidence = [evidence = problem.evidence,
                           target_rows](std::span<const Indices> groups) {
            std::vector<Indices> original_groups;
            for (const Indices& group : groups) {
                original_groups.push_back(gather(target_rows, group));
            }
            return evidence(original_groups);
        };
    }
    return subset;
}

SATL_INLINE Codes remove_unused_types(LabelProblem& problem) {
    TypeOrder order =
        order_present_types(problem.source_types, problem.target_types, problem.type_count);
    problem.source_types = remap_codes(std::move(problem.source_types), order.new_codes);
    problem.target_types = remap_codes(std::move(problem.target_types), order.new_codes);
    problem.coarse_types.remap_types(order.new_codes);
    if (problem.evidence && order.source_count < problem.source_type_count) {
        problem.evidence = [evidence = problem.evidence, order](std::span<const Indices> groups) {
            const Matrix all_columns = evidence(groups);
            Matrix columns(all_columns.rows(), order.source_count);
            for (Code type = 0; type < order.source_count; ++type) {
                columns.col(type) = all_columns.col(order.old_codes[type]);
            }
            return columns;
        };
    }
    problem.source_type_count = order.source_count;
    problem.type_count = static_cast<Code>(order.old_codes.size());
    return std::move(order.old_codes);
}

} // namespace satl
