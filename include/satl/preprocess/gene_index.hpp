#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace satl {

/// Names with equal keys are one gene: Ensembl ids lose their version, and the separators that R
/// rewrites are alike. Letter case counts, since it is what tells mouse from human symbols.
[[nodiscard]] std::string make_gene_key(std::string_view name);

/// How a data set's columns relate to a GeneIndex.
struct GeneMatch {
    std::vector<std::int32_t> gene_of_column{}; ///< −1 for a column that is none of the genes.
    std::vector<Index> columns_per_gene{};

    [[nodiscard]] bool has(Index gene) const { return columns_per_gene[gene] > 0; }
    [[nodiscard]] Index found() const {
        return std::ssize(columns_per_gene) - std::ranges::count(columns_per_gene, 0);
    }
};

/// Distinct genes in name order, so that nothing depends on the order in a file.
struct GeneIndex {
    Names names{};
    Index unnamed_columns = 0; ///< If not 0, the names are positions among so many columns.

    [[nodiscard]] static GeneIndex of(const Dataset& data);

    [[nodiscard]] Index size() const { return std::ssize(names); }
    [[nodiscard]] GeneIndex subset(const Indices& genes) const {
        return {gather(names, genes), unnamed_columns};
    }

    /// Exact names match first, then equal keys.
    [[nodiscard]] GeneMatch match(const Dataset& data) const;

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static GeneIndex load(const Archive& archive) {
        return {archive.get<Names>("names"), archive.integer("unnamed_columns")};
    }

private:
    void require_comparable(const Dataset& data) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/gene_index.ipp>
#endif
