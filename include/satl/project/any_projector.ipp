#include <satl/project/any_projector.hpp>

#include <satl/core/error.hpp>

namespace satl {

namespace detail {

/// `description` names the projector's output in the message.
inline void require_finite_output(const Matrix& values, std::string_view description,
                                  RowRange rows) {
    if (all_finite(values.middleRows(rows.first, rows.count))) {
        return;
    }
    Index row = rows.first;
    while (all_finite(values.row(row))) {
        ++row;
    }
    Index column = 0;
    while (all_finite(values.block(row, column, 1, 1))) {
        ++column;
    }
    throw InputError("the projector's {} must be finite, got {} in row {}, column {}", description,
                     values(row, column), row, column);
}

} // namespace detail

SATL_INLINE Matrix AnyFittedProjector::transform(const Dataset& data,
                                                 const Context& context) const {
    Matrix features = transform_(data, context);
    if (features.rows() != data.cell_count() || features.cols() == 0) {
        throw InputError("the projector's transform() must return {} (one row per cell of {}) and "
                         "at least 1 column, got {} x {}",
                         format_count(data.cell_count(), "row"), data.info().origin,
                         features.rows(), features.cols());
    }
    const std::string description = "features of " + data.info().origin;
    parallel_for(
        context.without_callbacks(), "", Blocks{features.rows(), 4096},
        [&](RowRange rows) { detail::require_finite_output(features, description, rows); });
    return features;
}

SATL_INLINE std::optional<Loadings> AnyFittedProjector::get_loadings_if_any() const {
    if (!loadings_) {
        return std::nullopt;
    }
    Loadings loadings = loadings_();
    if (loadings.weights.rows() != std::ssize(loadings.genes)) {
        throw InputError("the projector's loadings().weights must have {} (one per gene), got {}",
                         format_count(loadings.genes.size(), "row"), loadings.weights.rows());
    }
    if (loadings.variances.size() != 0 && loadings.variances.size() != loadings.weights.cols()) {
        throw InputError("the projector's loadings().variances must have 0 or {} entries (one per "
                         "feature), got {}",
                         loadings.weights.cols(), loadings.variances.size());
    }
    detail::require_finite_output(loadings.weights, "loadings().weights",
                                  {0, loadings.weights.rows()});
    detail::require_finite_output(loadings.variances, "loadings().variances",
                                  {0, loadings.variances.rows()});
    return loadings;
}

SATL_INLINE Archive AnyFittedProjector::save() const {
    if (!save_) {
        throw OutputError("the model can't be saved, because its projector has no tag, version, "
                          "save() and load(); see docs/extending.md");
    }
    return save_();
}

SATL_INLINE bool AnyFittedProjector::has_format(const Archive& archive, std::string_view tag,
                                                int max_version) {
    if (archive.text("tag") != tag) {
        return false;
    }
    if (archive.integer("version") > max_version) {
        throw InputError("the model's projector '{}' was saved by a newer release (version {}, at "
                         "most {} is supported); upgrade to open it",
                         tag, archive.integer("version"), max_version);
    }
    return true;
}

SATL_INLINE void AnyFittedProjector::throw_unknown_tag(const Archive& archive) {
    throw InputError("the model uses the projector '{}', which this program doesn't know; open it "
                     "in the program that saved it, or in a newer release",
                     archive.text("tag"));
}

} // namespace satl
