#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/context.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/types.hpp>
#include <satl/preprocess/gene_index.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>
#include <utility>

namespace satl {

namespace detail {
/// Whether both species' features may be extracted at once. A user's projector may have state.
template <class P> inline constexpr bool is_reentrant_projector = false;
} // namespace detail

/// Cells × features: any dense Eigen matrix, array or expression, or a type that converts to
/// Matrix.
template <class M>
concept FeatureMatrix =
    std::derived_from<std::remove_cvref_t<M>, Eigen::DenseBase<std::remove_cvref_t<M>>> ||
    std::convertible_to<M, Matrix>;

/// Maps cells to rows of features. A row of zeros marks a cell without usable values.
template <class F>
concept FittedProjector = std::move_constructible<F> &&
                          requires(const F& fitted, const Dataset& data, const Context& context) {
                              { fitted.transform(data, context) } -> FeatureMatrix;
                          };

template <class P>
using FitResult = decltype(std::declval<const P&>().fit(std::declval<const Dataset&>(),
                                                        std::declval<const Context&>()));

/// A feature extractor for one species, including its preprocessing. `FittedProjector` is a
/// separate conjunct so that the compiler names a missing `transform`.
template <class P>
concept Projector = std::copy_constructible<P> &&
                    requires(const P& projector, const Dataset& data, const Context& context) {
                        projector.fit(data, context);
                    } && FittedProjector<FitResult<P>>;

/// Optional: with `static constexpr bool reads_counts = true`, a Projector is fitted only on the
/// cells that pass quality control, and is skipped for ready features.
template <class P>
concept ReadsCounts = Projector<P> && P::reads_counts;

/// Optional: the fitted projector matches these genes by name, and handles missing ones. A
/// projector without `genes` receives exactly the columns that it was fitted on.
template <class F>
concept MatchesGenes = FittedProjector<F> && requires(const F& fitted) {
    { fitted.genes() } -> std::convertible_to<GeneIndex>;
};

/// The weight of each gene in each feature.
struct Loadings {
    Names genes{};
    Matrix weights{};   ///< Genes × features.
    Vector variances{}; ///< The variance of each feature; empty if undefined.
};

/// Optional: lets `explain` map the axes of the common space to genes.
template <class F>
concept HasLoadings = FittedProjector<F> && requires(const F& fitted) {
    { fitted.loadings() } -> std::same_as<Loadings>;
};

/// Optional: lets a model be saved. `load` finds the version it was saved with under "version".
template <class F>
concept SavableProjector = FittedProjector<F> && Savable<F> && requires {
    { F::tag } -> std::convertible_to<std::string_view>;
    { F::version } -> std::convertible_to<int>;
};

} // namespace satl
