#pragma once

// Every source includes the same type casters, as the one-definition rule requires.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <satl/core/types.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace satl::python {

namespace nb = nanobind;

using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

template <class Scalar>
using RowMajorMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class Scalar> using NumpyMatrix = nb::ndarray<nb::numpy, Scalar, nb::ndim<2>>;

/// The array owns the values. The caller may or may not hold the GIL.
template <class Scalar> NumpyMatrix<Scalar> move_to_numpy(RowMajorMatrix<Scalar> matrix) {
    const nb::gil_scoped_acquire gil;
    auto values = std::make_unique<RowMajorMatrix<Scalar>>(std::move(matrix));
    const nb::capsule owner(values.get(), [](void* pointer) noexcept {
        delete static_cast<RowMajorMatrix<Scalar>*>(pointer);
    });
    auto& owned = *values.release();
    return {owned.data(),
            {static_cast<std::size_t>(owned.rows()), static_cast<std::size_t>(owned.cols())},
            owner};
}

void bind_matrices(nb::module_& module);
void bind_transfer(nb::module_& module);
void bind_cdspp(nb::module_& module);

} // namespace satl::python
