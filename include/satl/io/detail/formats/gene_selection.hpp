#pragma once

#include <satl/core/indices.hpp>
#include <satl/core/labels.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/formats/genomes.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/formats/name_columns.hpp>
#include <satl/io/detail/matrix/row_source.hpp>
#include <satl/io/detail/text/regex.hpp>
#include <satl/preprocess/peak_name.hpp>

#include <algorithm>
#include <cstdint>
#include <format>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail {

/// Names the genes of a LoadedMatrix, and removes the features that are not to be read.
class GeneSelection {
public:
    GeneSelection(LoadedMatrix& loaded, const ReadRequest& request)
        : loaded_(loaded), request_(request), selected_(make_index_range(loaded.matrix.cols())) {}

    /// Returns the alternative names of the selected genes; empty if there are none.
    [[nodiscard]] Names apply() && {
        assign_names();
        select_rna();
        select_genome();
        remove_filtered();
        remove_by_pattern();
        if (std::ssize(selected_) < loaded_.matrix.cols()) {
            std::vector<std::int32_t> new_columns(loaded_.matrix.cols(), -1);
            for (Index i = 0; i < std::ssize(selected_); ++i) {
                new_columns[selected_[i]] = static_cast<std::int32_t>(i);
            }
            loaded_.matrix = remap_columns(std::move(loaded_.matrix), std::move(new_columns),
                                           std::ssize(selected_));
            loaded_.genes = get_selected(loaded_.genes);
            ids_ = get_selected(ids_);
        }
        return std::move(ids_);
    }

private:
    [[nodiscard]] Names get_selected(const Names& values) const {
        return values.empty() ? Names{} : gather(values, selected_);
    }

    [[nodiscard]] Labels require_gene_count(Labels values) const {
        if (!values.empty() && std::ssize(values) != loaded_.matrix.cols()) {
            request_.throw_error(
                ": a gene annotation has {} values for {} genes; the file is damaged",
                values.size(), loaded_.matrix.cols());
        }
        return values;
    }

    [[nodiscard]] Labels read_column(std::span<const std::string_view> candidates,
                                     bool (*accept)(const Names&) = nullptr) const {
        return require_gene_count(read_first_column(loaded_.gene_columns, candidates, accept));
    }

    [[nodiscard]] Labels read_column(std::initializer_list<std::string_view> candidates) const {
        return read_column(std::span(candidates));
    }

    /// Empty unless the index holds ids or numbers and an annotation holds symbols.
    [[nodiscard]] Names read_symbols() const {
        if (!are_integers(loaded_.genes) && !are_gene_ids(loaded_.genes)) {
            return {};
        }
        Names symbols =
            read_column(list_symbol_columns(loaded_.gene_columns), [](const Names& names) {
                return !are_integers(names) && !are_gene_ids(names);
            });
        // One "nan" is a fly gene; several are missing symbols that were converted to text.
        for (const char* const placeholder : {"nan", "NA", "None", "N/A", "-"}) {
            if (std::ranges::count(symbols, placeholder) > 1) {
                std::ranges::replace(symbols, placeholder, "");
            }
        }
        return symbols;
    }

    /// The names are those of `gene_column`, else symbols, else ids, and never row numbers.
    void assign_names() {
        Names& genes = loaded_.genes;
        const std::string& column = request_.options.gene_column;
        if (!genes.empty()) {
            loaded_.gene_columns.try_emplace("index", [&genes] { return genes; });
        }
        Names names = column.empty() ? read_symbols()
                                     : read_column({request_.resolve_name(
                                           get_keys(loaded_.gene_columns), column, "gene column")});
        if (names.empty() && are_integers(genes)) {
            names = read_column(gene_id_columns, are_distinct_names);
            names = names.empty() ? read_column(gene_symbol_columns, are_distinct_names) : names;
        }
        if (names.empty() && are_row_numbers(genes)) {
            names = require_gene_count(read_first_distinct_column(loaded_.gene_columns));
        }
        if (!names.empty()) {
            ids_ = std::exchange(genes, std::move(names));
        }
        if (ids_ == genes || are_integers(ids_)) {
            if (Names ids = read_column(gene_id_columns); !ids.empty() && ids != genes) {
                ids_ = std::move(ids);
            }
        }
        loaded_.gene_columns.erase("index");
        if (ids_ == genes || are_row_numbers(ids_)) {
            ids_.clear();
        }
        for (std::size_t i = 0; i < std::min(genes.size(), ids_.size()); ++i) {
            genes[i] = genes[i].empty() ? ids_[i] : genes[i];
        }
        if (std::ranges::count(genes, "") == std::ssize(genes) ||
            (loaded_.kind != ValueKind::features && are_row_numbers(genes))) {
            genes.clear();
            request_.note("the genes have no names, so they are matched by position");
        }
        for (std::size_t i = 0; i < genes.size(); ++i) {
            genes[i] = genes[i].empty() ? std::format("unnamed_{}", i + 1) : genes[i];
        }
    }

    /// Returns the number of removed genes.
    std::size_t remove_if(const std::function<bool(Index)>& predicate) {
        return std::erase_if(selected_, predicate);
    }

    void select_rna() {
        const Categories types =
            encode_categories(read_column({"feature_types", "feature_type", "modality"}));
        Names other_types = types.names;
        if (std::erase_if(other_types, is_rna_modality) == 0) {
            loaded_.is_peak_matrix =
                other_types.size() == 1 && to_lower_case(other_types.front()) == "peaks";
            report_non_rna_file(other_types);
        } else if (!other_types.empty()) {
            const std::size_t count = remove_if([&](Index gene) {
                return types.codes[gene] != no_code &&
                       !is_rna_modality(types.names[types.codes[gene]]);
            });
            request_.note("left out {} other than RNA ({})", format_count(count, "feature"),
                          format_list(other_types));
        }
    }

    /// `types` may also be biotypes such as "lncRNA", which are all RNA.
    void report_non_rna_file(Names types) const {
        const Names& genes = loaded_.genes;
        if (types.empty() && !genes.empty() && std::ranges::all_of(genes, is_peak_name)) {
            types = {"Peaks"};
        }
        if (!types.empty() && std::ranges::all_of(types, is_non_rna_modality)) {
            request_.note("there are no RNA features, only {}", format_list(types));
        }
    }

    void select_genome() {
        Labels genomes = get_selected(read_column({"genome"}));
        if (genomes.empty()) {
            genomes = infer_genomes(get_selected(ids_.empty() ? loaded_.genes : ids_));
        }
        const Names names = encode_categories(genomes).names;
        std::string genome = names.size() == 1 ? names.front() : "";
        if (!request_.options.genome.empty()) {
            genome = request_.resolve_name(names, request_.options.genome, "genome");
            selected_ = gather(selected_, indices_where(std::ssize(genomes), [&](Index i) {
                                   return genomes[i] == genome;
                               }));
        } else if (names.size() > 1 && loaded_.requires_one_genome) {
            request_.throw_error(" holds several genomes; choose one with `genome`, from {}",
                                 format_list(names));
        } else if (names.size() > 1) {
            request_.note("genes of {} are read together; `genome` chooses one",
                          format_list(names));
        }
        for (std::size_t i = 0; !genome.empty() && i < loaded_.genes.size(); ++i) {
            loaded_.genes[i] = remove_genome_affix(loaded_.genes[i], genome);
            if (!ids_.empty()) {
                ids_[i] = remove_genome_affix(ids_[i], genome);
            }
        }
    }

    void remove_filtered() {
        if (!loaded_.zeroed_genes.empty()) {
            const std::size_t count = remove_if(
                [&](Index gene) { return std::ranges::binary_search(loaded_.zeroed_genes, gene); });
            request_.note("left out {} that feature_is_filtered marks as zeroed in X",
                          format_count(count, "gene"));
        }
    }

    void remove_by_pattern() {
        const std::string& pattern = request_.options.exclude_genes;
        if (pattern.empty()) {
            return;
        }
        Regex regex(pattern, "exclude_genes");
        const std::size_t count = remove_if([&](Index gene) {
            return !loaded_.genes.empty() && regex.search(loaded_.genes[gene]);
        });
        request_.note("left out {} matching {}", format_count(count, "feature"), pattern);
    }

    LoadedMatrix& loaded_;
    const ReadRequest& request_;
    Indices selected_;
    Names ids_;
};

} // namespace satl::detail
