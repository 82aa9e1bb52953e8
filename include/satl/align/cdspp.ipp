#include <satl/align/cdspp.hpp>

#include <satl/align/balance.hpp>
#include <satl/numeric/detail/kernels.hpp>

#include <algorithm>
#include <map>
#include <span>

namespace satl {
namespace detail {

inline Matrix validate_and_normalize_rows(Matrix rows, std::string_view name) {
    const std::span<const double> values(rows.data(), rows.size());
    if (const Index i = find_invalid_value(values); i < rows.size()) {
        throw InputError("{} must hold finite values of magnitude at most 3.4e38, got {} at row "
                         "{}, column {}",
                         name, format_number(values[i]), i / rows.cols(), i % rows.cols());
    }
    return normalize_rows(std::move(rows));
}

/// Normalises the rows, and removes rows of zeros and, unless `keeps_unlabelled`, unlabelled rows.
inline void filter_rows(Matrix& rows, Integers& labels, std::string_view name,
                        bool keeps_unlabelled) {
    if (std::ssize(labels) != rows.rows()) {
        throw InputError("{0}_labels must have {1} elements, one per row of {0}, got {2}", name,
                         rows.rows(), labels.size());
    }
    if (rows.cols() == 0) {
        throw InputError("{} must have at least 1 column, got 0", name);
    }
    rows = validate_and_normalize_rows(std::move(rows), name);
    const Indices indices = indices_where(rows.rows(), [&](Index row) {
        return (keeps_unlabelled || labels[row] >= 0) && !is_zero_row(rows, row);
    });
    if (std::ssize(indices) < rows.rows()) {
        rows = take_rows(rows, indices);
        labels = gather(labels, indices);
    }
}

/// Appends the labels that `code_of_label` lacks to `label_of_code`, in ascending order.
inline Codes encode_integer_labels(const Integers& labels,
                                   std::map<std::int64_t, Code>& code_of_label,
                                   Integers& label_of_code) {
    for (const std::int64_t label : labels) {
        code_of_label.try_emplace(label, no_code);
    }
    for (auto& [label, code] : code_of_label) {
        if (label >= 0 && code == no_code) {
            code = static_cast<Code>(label_of_code.size());
            label_of_code.push_back(label);
        }
    }
    Codes codes(labels.size());
    for (std::size_t i = 0; i < labels.size(); ++i) {
        codes[i] = code_of_label.at(labels[i]);
    }
    return codes;
}

SATL_INLINE CdsppInput prepare_cdspp_input(Matrix source, Integers source_labels, Matrix target,
                                           Integers target_labels) {
    filter_rows(source, source_labels, "source", false);
    filter_rows(target, target_labels, "target", true);
    CdsppInput input{{std::move(source)}, {std::move(target)}};
    std::map<std::int64_t, Code> code_of_label;
    input.source.types = encode_integer_labels(source_labels, code_of_label, input.labels);
    input.source_type_count = input.count_types();
    input.target.types = encode_integer_labels(target_labels, code_of_label, input.labels);

    const auto target_members = group_indices(input.target.types, input.count_types());
    const Indices shared_types = indices_where(
        input.source_type_count, [&](Index type) { return !target_members[type].empty(); });
    if (shared_types.size() < 2) {
        throw InputError("at least 2 labels must occur in both source_labels and target_labels, "
                         "got {}",
                         shared_types.size());
    }
    return input;
}

SATL_INLINE CdsppModel fit_cdspp(const CdsppInput& input, const Aligner& aligner,
                                 std::uint64_t seed) {
    const auto make_training_set = [&](const LabelledRows& cells) {
        return TrainingSet(
            balance(cells.rows, cells.types, input.count_types(), aligner.balance, seed),
            input.count_types());
    };
    return {
        align(make_training_set(input.source), make_training_set(input.target), aligner).alignment,
        input.labels};
}

SATL_INLINE void apply_pseudo_labels(const Codes& membership, const Codes& type_of_group,
                                     CdsppInput& input) {
    Codes& types = input.target.types;
    validate_codes("the labeller's membership", membership, std::ssize(types),
                   static_cast<Code>(type_of_group.size()));
    validate_codes("the labeller's group types", type_of_group, std::ssize(type_of_group),
                   input.count_types());
    for (std::size_t row = 0; row < types.size(); ++row) {
        if (types[row] == no_code && membership[row] != no_code) {
            types[row] = type_of_group[membership[row]];
        }
    }
}

SATL_INLINE CdsppModel make_cdspp_model(Alignment alignment, const CdsppInput& input) {
    alignment.validate(input.source.rows.cols(), input.target.rows.cols(), input.count_types());
    return {std::move(alignment), input.labels};
}

} // namespace detail

SATL_INLINE Matrix CdsppModel::transform_rows(Matrix rows, const SphereMap& map,
                                              std::string_view name) {
    if (rows.cols() != map.axes.rows()) {
        throw InputError("{} must have {} columns, as in the fit, got {}", name, map.axes.rows(),
                         rows.cols());
    }
    return map.map_nonzero_rows(detail::validate_and_normalize_rows(std::move(rows), name));
}

SATL_INLINE Integers CdsppModel::predict_rows(Matrix rows) const {
    constexpr Index block_size = 1024;
    const Matrix points = transform_rows(std::move(rows), alignment.target, "target");
    Integers predicted(points.rows(), -1);
    for (Index first = 0; first < points.rows(); first += block_size) {
        const Matrix similarity = multiply_by_transpose(
            points.block(first, 0, std::min(block_size, points.rows() - first), points.cols()),
            alignment.centres);
        for (Index i = 0; i < similarity.rows(); ++i) {
            if (!detail::is_zero_row(points, first + i)) {
                const double* const row = detail::get_row(similarity, i);
                predicted[first + i] = labels[std::max_element(row, row + similarity.cols()) - row];
            }
        }
    }
    return predicted;
}

} // namespace satl
