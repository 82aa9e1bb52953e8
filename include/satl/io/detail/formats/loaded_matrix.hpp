#pragma once

#include <satl/core/context.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/error.hpp>
#include <satl/io/cell_file.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/matrix/row_source.hpp>

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail {

/// Annotations by name, each read when it is called.
using LazyColumns = std::map<std::string, std::function<Labels()>>;

[[nodiscard]] inline std::function<Labels()> make_lazy_column(Labels values) {
    return [values = std::move(values)] { return values; };
}

template <std::movable Value>
[[nodiscard]] Names get_keys(const std::map<std::string, Value>& map) {
    Names keys;
    for (const auto& entry : map) {
        keys.push_back(entry.first);
    }
    return keys;
}

/// The result of a format's reader, before GeneSelection.
struct LoadedMatrix {
    std::string format{};
    RowSource matrix{}; ///< Cells × genes.
    ValueKind kind = ValueKind::automatic;
    Names cells{};
    Names genes{};
    LazyColumns cell_columns{};
    LazyColumns gene_columns{};
    Names embeddings{};
    Names layers{};
    std::vector<std::filesystem::path> files{};
    Indices zeroed_genes{}; ///< Ascending. Their values were replaced by zeros in this matrix.
    bool requires_one_genome = false; ///< Whether several genomes are an error.
    bool is_peak_matrix = false;
};

/// The arguments that every reader takes.
struct ReadRequest {
    const std::filesystem::path& path;
    const ReadOptions& options;
    const Context& context;

    [[nodiscard]] std::string origin() const { return path.string(); }

    template <class... Arguments>
    void note(std::format_string<Arguments...> format, Arguments&&... arguments) const {
        context.note("{}: {}", origin(),
                     std::format(format, std::forward<Arguments>(arguments)...));
    }

    template <class... Arguments>
    [[noreturn]] void throw_error(std::format_string<Arguments...> format,
                                  Arguments&&... arguments) const {
        throw InputError("{}{}", origin(),
                         std::format(format, std::forward<Arguments>(arguments)...));
    }

    /// The element of `names` that matches `requested` by `find_column`.
    [[nodiscard]] std::string resolve_name(const Names& names, std::string_view requested,
                                           std::string_view noun) const {
        const auto index = find_column(names, requested);
        if (!index) {
            throw_error(" has no {} '{}'; it has {}", noun, requested,
                        names.empty() ? "none" : format_list(names, 20));
        }
        return names[*index];
    }

    [[noreturn]] void throw_scaled_values_error() const {
        throw_error(
            " has negative values, so it is scaled or corrected, and no counts or log values are "
            "stored beside them. Give the counts; or, if these are ready features, set `kind` to "
            "features");
    }
};

} // namespace satl::detail
