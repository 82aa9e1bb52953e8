// NumPy's and SciPy's arrays as the layers of an AnnotatedMatrix. Each reader holds a reference
// to the arrays that it borrows.
#include "bindings.hpp"

#include <satl/core/cell_matrix.hpp>
#include <satl/core/csr_view.hpp>
#include <satl/io/annotated_matrix.hpp>

#include <cstdint>
#include <span>

namespace satl::python {
namespace {

using Rows = AnnotatedMatrix::Rows;

template <class Scalar>
using VectorArray = nb::ndarray<const Scalar, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Scalar> std::span<const Scalar> make_span(const VectorArray<Scalar>& array) {
    return {array.data(), array.size()};
}

template <class Value>
Rows borrow_dense(const nb::ndarray<const Value, nb::ndim<2>, nb::device::cpu>& values) {
    using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const Eigen::Map<const RowMajorMatrix<Value>, Eigen::Unaligned, Strides> matrix(
        values.data(), values.shape(0), values.shape(1),
        Strides(values.stride(0), values.stride(1)));
    return {matrix.rows(), matrix.cols(),
            [matrix, values](RowRange range, RowBlock& block) { read_rows(matrix, range, block); }};
}

template <class Column, class Value>
Rows borrow_compressed(const VectorArray<std::int64_t>& offsets, const VectorArray<Column>& columns,
                       const VectorArray<Value>& values, Index column_count, bool is_gene_major) {
    const CsrView matrix(column_count, make_span(offsets), make_span(columns), make_span(values));
    return {matrix.rows(),
            matrix.cols(),
            [matrix, offsets, columns, values](RowRange range, RowBlock& block) {
                matrix.read_rows(range, block);
            },
            static_cast<Index>(values.size()),
            is_gene_major,
            [matrix, offsets, columns, values](RowRange range, detail::ColumnFlags flags,
                                               const detail::ScanVisitor& visit) {
                return matrix.scan_rows(range, flags, visit);
            }};
}

/// Without implicit conversion, an overload never copies an array.
template <class Value> void bind_value_type(nb::module_& module) {
    module.def("borrow_dense", &borrow_dense<Value>, nb::arg().noconvert());
    const auto bind_compressed = [&](auto function) {
        module.def("borrow_compressed", function, nb::arg().noconvert(), nb::arg().noconvert(),
                   nb::arg().noconvert(), nb::arg(), nb::arg());
    };
    bind_compressed(&borrow_compressed<std::int32_t, Value>);
    bind_compressed(&borrow_compressed<std::int64_t, Value>);
}

} // namespace

void bind_matrices(nb::module_& module) {
    using Frame = AnnotatedMatrix::Frame;
    using Layers = AnnotatedMatrix::Layers;
    const nb::class_<Rows> rows(module, "Rows");
    nb::class_<AnnotatedMatrix::FileElement>(module, "FileElement")
        .def(nb::init<std::filesystem::path, std::string>());
    nb::class_<Frame>(module, "Frame").def(nb::init<Names, decltype(Frame::columns)>());
    nb::class_<AnnotatedMatrix>(module, "AnnotatedMatrix")
        .def(nb::init<std::string, Frame, Frame, std::optional<Frame>, Layers, Layers>(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
    bind_value_type<float>(module);
    bind_value_type<double>(module);
    bind_value_type<std::int32_t>(module);
    bind_value_type<std::int64_t>(module);
}

} // namespace satl::python
