#pragma once

#include "support/skip.hpp"

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>

#include <doctest/doctest.h>

#include <concepts>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace satl::test {

/// The path of a file of the real data. If it is missing, this marks the run as skipped.
inline std::optional<std::filesystem::path> find_data_file(std::string_view name) {
    const char* const directory = std::getenv("SATL_DATA_DIR");
    auto path = std::filesystem::path(directory != nullptr ? directory : "../shared/data") / name;
    if (std::filesystem::exists(path)) {
        return path;
    }
    has_skipped_test = true;
    std::cout << "SKIPPED: " << path << " is missing; set SATL_DATA_DIR\n";
    return std::nullopt;
}

/// The message of the satl::Error that `action` throws; empty if it throws none.
template <std::invocable Action> std::string get_error_message(const Action& action) {
    try {
        static_cast<void>(action());
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

inline double compute_max_difference(const Matrix& a, const Matrix& b) {
    if (a.rows() != b.rows() || a.cols() != b.cols()) {
        return std::numeric_limits<double>::infinity();
    }
    return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

} // namespace satl::test

/// Checks that an expression throws a satl::Error whose message contains `part`.
#define CHECK_ERROR(expression, part)                                                              \
    do {                                                                                           \
        const std::string error_message =                                                          \
            satl::test::get_error_message([&] { return expression; });                             \
        CHECK_MESSAGE(error_message.contains(part), error_message);                                \
    } while (false)
