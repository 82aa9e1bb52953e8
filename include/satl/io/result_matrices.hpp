#pragma once

#include <satl/core/config.hpp>
#include <satl/io/write_h5ad.hpp>
#include <satl/pipeline/model.hpp>

#include <map>
#include <string>

namespace satl {

/// The `lazy_obsm` of write_h5ad.
using ResultMatrices = std::map<std::string, LazyMatrix>;

/// The common space as `X_satl`, and the type probabilities as `satl_probabilities`. They are
/// computed from the prediction's features, and borrow both arguments.
[[nodiscard]] ResultMatrices make_result_matrices(const Model& model, const Prediction& prediction);

/// The same, but where the matrices are smaller than `prediction.features`, they are computed now
/// and the features are freed, so that the file can be built in their memory.
[[nodiscard]] ResultMatrices extract_result_matrices(const Model& model, Prediction& prediction,
                                                     const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/result_matrices.ipp>
#endif
