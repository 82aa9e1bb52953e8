#include <satl/preprocess/column_layout.hpp>

namespace satl {

SATL_INLINE Dataset Columns::reorder_columns(const Dataset& data) const {
    const Names& given = data.info().genes;
    if (names.empty() || given.empty() || names == given) {
        if (data.gene_count() != count) {
            throw InputError("{} has {}, but the model was fitted on {}; give the same ones",
                             data.info().origin, format_count(data.gene_count(), "column"), count);
        }
        return data;
    }
    const GeneMatch match = GeneIndex{names}.match(data);
    const Indices unmatched = indices_where(
        std::ssize(names), [&](Index column) { return match.columns_per_gene[column] != 1; });
    if (!unmatched.empty()) {
        throw InputError("{} must have each column that the model was fitted on exactly once, "
                         "but lacks or repeats {}; its own are {}",
                         data.info().origin, format_list(gather(names, unmatched)),
                         format_list(given, 3));
    }
    return data.transform_rows(names, data.info().kind, [match](RowRange range, RowBlock& block) {
        block.rewrite_last_rows(range.count,
                                [&](Index, SparseRow row, std::int32_t* columns, double* values) {
                                    Index size = 0;
                                    for (Index k = 0; k < row.size(); ++k) {
                                        columns[size] = match.gene_of_column[row.columns[k]];
                                        values[size] = row.values[k];
                                        size += static_cast<Index>(columns[size] >= 0);
                                    }
                                    return size;
                                });
    });
}

SATL_INLINE void require_overlap(const GeneIndex& genes, const Dataset& data,
                                 const Context& context) {
    const Index matched_count = genes.match(data).found();
    const double share = static_cast<double>(matched_count) / static_cast<double>(genes.size());
    const std::string overlap =
        std::format("{} has {} of the model's {} genes ({:.0f}%)", data.info().origin,
                    matched_count, genes.size(), 100 * share);
    if (share >= min_gene_overlap) {
        context.note("{}{}", overlap,
                     matched_count < genes.size() ? "; the others take their training mean." : ".");
        return;
    }
    throw InputError(
        "{}, and {:.0f}% are needed. The model's are named like {}, and the file's like {}, {}. If "
        "the ids are of another kind (symbol, gene, transcript), set `gene_column`. If the "
        "species is another, fit a model for it, with a few labels or an ortholog table",
        overlap, 100 * min_gene_overlap,
        format_list(gather(genes.names, {genes.size() / 3, 2 * genes.size() / 3})),
        data.gene_name(data.gene_count() / 3), data.gene_name(2 * data.gene_count() / 3));
}

} // namespace satl
