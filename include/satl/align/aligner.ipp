#include <satl/align/aligner.hpp>

#include <algorithm>
#include <string_view>

namespace satl {
namespace detail {

template <class To, class From> To copy_values(const From& values, Index rows, Index cols) {
    To copy;
    copy.resize(rows, cols);
    std::copy_n(values.data(), copy.size(), copy.data());
    return copy;
}

} // namespace detail

SATL_INLINE void Aligner::validate() const {
    if (!is_finite(alpha) || alpha <= 0) {
        throw InputError("alpha must be in (0, inf), got {}", format_number(alpha));
    }
    if (axes < 0) {
        throw InputError("axes must be at least 0, got {}", axes);
    }
    if (balance < 0 || balance > max_balance) {
        throw InputError("balance must be in [0, {}], got {}", max_balance, balance);
    }
}

SATL_INLINE void Alignment::validate(Index source_width, Index target_width,
                                     Code type_count) const {
    const Index axis_count = std::max<Index>(1, eigenvalues.size());
    const auto validate_member = [](std::string_view name, const auto& values, Index rows,
                                    Index cols) {
        if (values.rows() != rows || values.cols() != cols) {
            throw InputError("alignment.{} must be {} x {}, got {} x {}", name, rows, cols,
                             values.rows(), values.cols());
        }
        if (!are_bounded(std::span(values.data(), values.size()),
                         std::numeric_limits<double>::max())) {
            throw InputError("alignment.{} must be finite, got NaN or infinity", name);
        }
    };
    validate_member("eigenvalues", eigenvalues, axis_count, 1);
    validate_member("source.axes", source.axes, source_width, axis_count);
    validate_member("target.axes", target.axes, target_width, axis_count);
    validate_member("source.origin", source.origin, 1, axis_count);
    validate_member("target.origin", target.origin, 1, axis_count);
    validate_member("centres", centres, type_count, axis_count);
}

SATL_INLINE Archive Alignment::save() const {
    Archive archive;
    archive.put("source_axes", source.axes);
    archive.put("target_axes", target.axes);
    archive.put("origin", detail::copy_values<Matrix>(target.origin, 1, target.origin.size()));
    archive.put("centres", centres);
    archive.put("eigenvalues", detail::copy_values<Matrix>(eigenvalues, 1, eigenvalues.size()));
    return archive;
}

SATL_INLINE Alignment Alignment::load(const Archive& archive) {
    const Index axis_count = archive.matrix("origin", 1).cols();
    const auto origin = detail::copy_values<RowVector>(archive.matrix("origin"), 1, axis_count);
    return {
        {archive.matrix("source_axes", Eigen::Dynamic, axis_count), origin},
        {archive.matrix("target_axes", Eigen::Dynamic, axis_count), origin},
        archive.matrix("centres", Eigen::Dynamic, axis_count),
        detail::copy_values<Vector>(archive.matrix("eigenvalues", 1, axis_count), axis_count, 1)};
}

} // namespace satl
