#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/pipeline/model.hpp>
#include <satl/project/identity.hpp>
#include <satl/project/lsi.hpp>
#include <satl/project/network_projection.hpp>
#include <satl/project/pca.hpp>
#include <satl/project/seurat.hpp>

#include <string_view>

namespace satl {

inline constexpr std::string_view model_format_name = "satl model";

[[nodiscard]] Archive to_archive(const Model& model);

namespace detail {
[[nodiscard]] Model load_model_archive(const Archive& archive,
                                       AnyFittedProjector (*load_projector)(const Archive&));
} // namespace detail

/// `UserProjectors` are the fitted types of a user's projectors; satl's own are always known.
template <SavableProjector... UserProjectors>
[[nodiscard]] Model model_from(const Archive& archive) {
    return detail::load_model_archive(
        archive,
        AnyFittedProjector::load<UserProjectors..., Identity, LinearProjection, SeuratProjection,
                                 ScEtmProjection, DcaProjection, LsiProjection>);
}

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/model_archive.ipp>
#endif
