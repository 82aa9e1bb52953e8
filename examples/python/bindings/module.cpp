#include "bindings.hpp"

#include <satl/core/error.hpp>

NB_MODULE(_core, module) { // NOLINT(performance-unnecessary-value-param)
    namespace nb = nanobind;
    // A later translator takes precedence.
    const nb::exception<satl::Error> error(module, "Error");
    const nb::exception<satl::InputError> input_error(
        module, "InputError", nb::make_tuple(error, nb::handle(PyExc_ValueError)));
    const nb::exception<satl::OutputError> output_error(
        module, "OutputError", nb::make_tuple(error, nb::handle(PyExc_OSError)));

    satl::python::bind_matrices(module);
    satl::python::bind_transfer(module);
    satl::python::bind_cdspp(module);
}
