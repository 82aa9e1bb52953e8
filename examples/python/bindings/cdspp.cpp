#include "bindings.hpp"

#include <satl/align/cdspp.hpp>
#include <satl/label/two_step.hpp>

#include <cstdint>

namespace satl::python {
namespace {

using FeatureArray = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

Eigen::Map<const Matrix> map_features(const FeatureArray& rows) {
    return {rows.data(), static_cast<Index>(rows.shape(0)), static_cast<Index>(rows.shape(1))};
}

/// An exception from `check_signals` cancels the fit.
CdsppModel fit_cdspp(const FeatureArray& source, const Integers& source_labels,
                     const FeatureArray& target, const Integers& target_labels, double alpha,
                     Index axes, Index balance, bool two_step, std::uint64_t seed,
                     const std::function<void()>& check_signals) {
    const Context context{.seed = seed, .on_progress = [&](const Progress&) {
                              check_signals();
                              return true;
                          }};
    const auto fit = [&](const auto& cdspp) {
        return cdspp.fit(map_features(source), source_labels, map_features(target), target_labels,
                         context);
    };
    return two_step ? fit(Cdspp<TwoStep>{alpha, axes, balance})
                    : fit(Cdspp<>{alpha, axes, balance});
}

} // namespace

void bind_cdspp(nb::module_& module) {
    module.attr("DEFAULT_ALPHA") = Cdspp<>{}.alpha;
    module.attr("DEFAULT_AXES") = Cdspp<>{}.axes;
    module.attr("DEFAULT_BALANCE") = Cdspp<>{}.balance;
    nb::class_<CdsppModel>(module, "CdsppModel")
        .def_ro("labels", &CdsppModel::labels)
        .def(
            "predict",
            [](const CdsppModel& model, const FeatureArray& rows) {
                return model.predict(map_features(rows));
            },
            ReleaseGil())
        .def(
            "transform_source",
            [](const CdsppModel& model, const FeatureArray& rows) {
                return move_to_numpy(model.transform_source(map_features(rows)));
            },
            ReleaseGil())
        .def(
            "transform_target",
            [](const CdsppModel& model, const FeatureArray& rows) {
                return move_to_numpy(model.transform_target(map_features(rows)));
            },
            ReleaseGil());
    module.def("fit_cdspp", &fit_cdspp, ReleaseGil());
}

} // namespace satl::python
