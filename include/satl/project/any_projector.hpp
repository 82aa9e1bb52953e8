#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/project/projector.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace satl {

/// A type-erased fitted projector, with the optional members that it has. Copies share it.
class AnyFittedProjector {
public:
    template <class F>
        requires(!std::same_as<F, AnyFittedProjector> && FittedProjector<F>)
    explicit AnyFittedProjector(F fitted) {
        const auto shared = std::make_shared<const F>(std::move(fitted));
        transform_ = [shared](const Dataset& data, const Context& context) -> Matrix {
            using Features = std::remove_cvref_t<decltype(shared->transform(data, context))>;
            if constexpr (!std::same_as<Features, Matrix> &&
                          requires { typename Features::PlainObject; }) {
                return shared->transform(data, context).template cast<double>();
            } else {
                return shared->transform(data, context);
            }
        };
        if constexpr (MatchesGenes<F>) {
            genes_ = shared->genes();
        }
        if constexpr (HasLoadings<F>) {
            loadings_ = [shared] { return shared->loadings(); };
        }
        if constexpr (SavableProjector<F>) {
            save_ = [shared] {
                Archive archive = shared->save();
                archive.put_text("tag", std::string(F::tag));
                archive.put_integer("version", F::version);
                return archive;
            };
        }
    }

    /// Throws InputError unless the result has one row of finite values per cell.
    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context = {}) const;

    [[nodiscard]] const std::optional<GeneIndex>& matched_genes() const { return genes_; }

    /// Throws InputError if the loadings are inconsistent or not finite.
    [[nodiscard]] std::optional<Loadings> get_loadings_if_any() const;

    [[nodiscard]] Archive save() const;

    /// Restores the first of the `Projectors` types whose tag equals the saved one.
    template <SavableProjector... Projectors>
    [[nodiscard]] static AnyFittedProjector load(const Archive& archive) {
        std::optional<AnyFittedProjector> loaded;
        const auto try_load = [&]<class F>(std::type_identity<F>) {
            if (!loaded && has_format(archive, F::tag, F::version)) {
                loaded.emplace(F::load(archive));
            }
        };
        (try_load(std::type_identity<Projectors>{}), ...);
        if (!loaded) {
            throw_unknown_tag(archive);
        }
        return *loaded;
    }

private:
    /// Whether the archive has this tag. Throws InputError if its version exceeds `max_version`.
    [[nodiscard]] static bool has_format(const Archive& archive, std::string_view tag,
                                         int max_version);

    [[noreturn]] static void throw_unknown_tag(const Archive& archive);

    std::function<Matrix(const Dataset&, const Context&)> transform_;
    std::optional<GeneIndex> genes_;
    std::function<Loadings()> loadings_;
    std::function<Archive()> save_;
};

/// A type-erased Projector, selected at run time.
class AnyProjector {
public:
    template <class P>
        requires(!std::same_as<P, AnyProjector> && Projector<P>)
    AnyProjector(P projector) // NOLINT(google-explicit-constructor)
        : fit_([stored = std::move(projector)](const Dataset& data, const Context& context) {
              return AnyFittedProjector(stored.fit(data, context));
          }),
          reads_counts_(ReadsCounts<P>), is_reentrant_(detail::is_reentrant_projector<P>) {}

    [[nodiscard]] AnyFittedProjector fit(const Dataset& data, const Context& context = {}) const {
        return fit_(data, context);
    }

    [[nodiscard]] bool needs_counts() const { return reads_counts_; }

    [[nodiscard]] bool is_reentrant() const { return is_reentrant_; }

private:
    std::function<AnyFittedProjector(const Dataset&, const Context&)> fit_;
    bool reads_counts_;
    bool is_reentrant_;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/any_projector.ipp>
#endif
