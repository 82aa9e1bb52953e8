// Built with -ffast-math, as a consumer may build the library.
#include <satl/core/dataset.hpp>
#include <satl/core/detail/packed_rows.hpp>
#include <satl/metrics/scores.hpp>

#include <cstdlib>
#include <iostream>

namespace {

bool rejects_nan(const satl::Dataset& data, bool reads_dense) {
    try {
        static_cast<void>(reads_dense ? satl::to_dense(data).rows() : data.read({0, 1}).rows());
    } catch (const satl::InputError& error) {
        return std::string_view(error.what()).contains("holds nan");
    }
    return false;
}

} // namespace

int main() {
    int failure_count = 0;
    const auto check = [&](bool condition, std::string_view description) {
        std::cout << (condition ? "passed: " : "FAILED: ") << description << '\n';
        failure_count += condition ? 0 : 1;
    };

    const satl::RowBlock block{{0, 3}, {0, 1, 2}, {0.7, 1.6, 2.9}};
    satl::RowBlock unpacked;
    satl::detail::PackedRows(block).read_rows({0, 1}, unpacked);
    check(unpacked.values == block.values, "packed rows keep fractions");

    satl::Matrix values = satl::Matrix::Ones(1, 70);
    check(satl::all_finite(values), "all_finite accepts finite values");
    values(0, 5) = std::strtod("inf", nullptr);
    check(!satl::all_finite(values), "all_finite rejects infinity");
    values(0, 5) = std::strtod("nan", nullptr);
    check(!satl::all_finite(values), "all_finite rejects NaN");
    check(rejects_nan(values, true), "dense reads reject NaN");
    check(rejects_nan(values, false), "sparse reads reject NaN");
    unpacked.add(0, values(0, 5));
    check(unpacked.values.size() == 4, "RowBlock::add keeps NaN");
    check(satl::Scores::of(0.5, values(0, 5)).h == 0.5, "H is S where U is NaN");
    return failure_count;
}
