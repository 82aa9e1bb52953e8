#include <satl/pipeline/tables.hpp>

#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>
#include <satl/diagnostics/markers.hpp>

#include <algorithm>
#include <map>
#include <numeric>

namespace satl {

namespace detail {

inline double get_probability_or_nan(const Candidate& candidate) {
    return candidate.name.empty() ? std::nan("") : candidate.probability;
}

/// The most probable source type other than `row.named`; no name if its probability is 0.
inline Candidate find_runner_up(const HiddenType& row, const Model& model) {
    Candidate best{"", 0};
    for (Code type = 0; type < std::min<Index>(model.source_type_count, row.probabilities.size());
         ++type) {
        if (type != row.named && row.probabilities(type) > best.probability) {
            best = {model.types[type], row.probabilities(type)};
        }
    }
    return best;
}

inline std::string join_list_items(const Names& items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        text.append(i > 0 ? ";" : "").append(items[i]);
    }
    return text;
}

/// Formats each distinct one of the `items` once. They convert to small integers from `no_code` on.
template <std::regular Item, std::invocable<Item> Format>
Categories encode_formatted(const std::vector<Item>& items, Format format) {
    std::vector<std::optional<Item>> distinct_items;
    Codes codes;
    codes.reserve(items.size());
    for (const Item item : items) {
        codes.push_back(static_cast<Code>(item) - no_code);
        if (codes.back() >= std::ssize(distinct_items)) {
            distinct_items.resize(codes.back() + 1);
        }
        distinct_items[codes.back()] = item;
    }
    Names texts;
    for (const std::optional<Item>& item : distinct_items) {
        texts.push_back(item ? std::string(format(*item)) : "");
    }
    Categories categories = encode_texts(texts);
    categories.codes = remap_codes(std::move(codes), categories.codes);
    return categories;
}

/// The top marker genes of `group`; empty without a profile, or if `group` is not in it.
inline std::string format_top_markers(const GeneProfile& profile, const Codes& types, Index group) {
    constexpr Index marker_count = 6;
    Names genes;
    if (!profile.empty() && group < std::ssize(types)) {
        for (const Marker& marker :
             find_markers(profile, types, static_cast<Code>(group), marker_count)) {
            genes.push_back(profile.genes[marker.gene]);
        }
    }
    return join_list_items(genes);
}

} // namespace detail

SATL_INLINE Table label_table(const Prediction& prediction, const Dataset& cells,
                              const Context& context) {
    Names cell_names;
    Table table;
    parallel_for(context.without_callbacks(), "", 2, [&](Index task) {
        if (task == 0) {
            cell_names.reserve(prediction.size());
            for (Index cell = 0; cell < prediction.size(); ++cell) {
                cell_names.push_back(cells.cell_name(cell));
            }
            return;
        }
        table.add("label", encode_texts(prediction.labels));
        table.add("predicted", encode_texts(prediction.predicted));
        table.add("confidence", prediction.confidence);
        table.add("status", detail::encode_formatted(prediction.status, [](Status status) {
                      return to_string(status);
                  }));
        table.add("population",
                  detail::encode_formatted(prediction.population, detail::format_population_id));
        table.add("qc", detail::encode_formatted(prediction.qc, describe_flags));
    });
    table.columns.insert(table.columns.begin(), Table::Column{"cell", std::move(cell_names)});
    return table;
}

SATL_INLINE Table population_table(const Review& review, const Dataset& cells) {
    using Row = PopulationReview;
    std::vector<Row> rows = review.populations;
    for (const std::string& name : review.not_found) {
        rows.push_back({.label = {name, std::nan("")}});
    }
    Table table;
    table.add("population", rows,
              [](const Row& row) { return detail::format_population_id(row.population); });
    table.add("label", rows, [](const Row& row) { return row.label.name; });
    table.add("status", rows, [](const Row& row) {
        return std::string(row.population == no_code ? "not_found" : to_string(row.status));
    });
    table.add("probability", rows, [](const Row& row) { return row.label.probability; });
    table.add("cells", rows, [](const Row& row) { return row.cells; });
    table.add("given", rows, [](const Row& row) { return row.given; });
    for (std::size_t rank = 0; rank < 3; ++rank) {
        const auto candidate = [&](const Row& row) {
            return rank < row.candidates.size() ? row.candidates[rank] : Candidate{};
        };
        table.add(std::format("name_{}", rank + 1), rows,
                  [&](const Row& row) { return candidate(row).name; });
        table.add(std::format("probability_{}", rank + 1), rows,
                  [&](const Row& row) { return detail::get_probability_or_nan(candidate(row)); });
    }
    table.add("typical_cell", rows, [&](const Row& row) {
        return row.typical_cell < 0 ? "" : cells.cell_name(row.typical_cell);
    });
    table.add("batches", rows, [](const Row& row) {
        std::string shares;
        for (const Candidate& batch : row.batches) {
            shares += std::format("{}{} {:.0f}%", shares.empty() ? "" : "; ", batch.name,
                                  100 * batch.probability);
        }
        return shares;
    });
    table.add("single_batch", rows, [](const Row& row) {
        return row.batches.empty() ? "" : detail::format_boolean(row.single_batch);
    });
    return table;
}

SATL_INLINE Table cluster_table(const std::vector<ClusterReview>& rows) {
    using Row = ClusterReview;
    Table table;
    table.add("cluster", rows, [](const Row& row) { return row.cluster; });
    table.add("label", rows, [](const Row& row) { return row.label; });
    table.add("cells", rows, [](const Row& row) { return row.cells; });
    table.add("predicted", rows, [](const Row& row) { return row.predicted.name; });
    table.add("probability", rows,
              [](const Row& row) { return detail::get_probability_or_nan(row.predicted); });
    table.add("runner_up", rows, [](const Row& row) { return row.runner_up.name; });
    table.add("runner_up_probability", rows,
              [](const Row& row) { return detail::get_probability_or_nan(row.runner_up); });
    table.add("mixed", rows, [](const Row& row) { return detail::format_boolean(row.mixed); });
    return table;
}

SATL_INLINE Table next_label_table(const Result& result, const Dataset& cells,
                                   std::size_t max_row_count) {
    using Row = NextLabel;
    std::vector<Row> rows = result.next_labels;
    rows.resize(std::min(rows.size(), max_row_count));
    const Model& model = result.model;
    Codes source_types(model.source_type_count);
    std::ranges::iota(source_types, 0);
    Codes population_types;
    for (const Population& population : model.populations) {
        population_types.push_back(population.type);
    }
    std::map<std::string, std::string> markers_by_type;
    const auto get_source_markers = [&](const std::string& type_name) {
        const auto [entry, is_new] = markers_by_type.try_emplace(type_name);
        if (is_new) {
            const Index type = std::ranges::find(model.types, type_name) - model.types.begin();
            entry->second = detail::format_top_markers(model.source.profile, source_types, type);
        }
        return entry->second;
    };
    Table table;
    table.add("population", rows,
              [](const Row& row) { return detail::format_population_id(row.population); });
    table.add("gain", rows, [](const Row& row) { return row.gain; });
    table.add("unlabelled_cells", rows, [](const Row& row) { return row.unlabelled_cell_count; });
    table.add("markers", rows, [&](const Row& row) {
        return detail::format_top_markers(model.target.profile, population_types, row.population);
    });
    for (std::size_t rank = 0; rank < 3; ++rank) {
        const auto get_candidate = [&](const Row& row) {
            return rank < row.candidates.size() ? row.candidates[rank] : Candidate{};
        };
        table.add(std::format("name_{}", rank + 1), rows,
                  [&](const Row& row) { return get_candidate(row).name; });
        table.add(std::format("probability_{}", rank + 1), rows, [&](const Row& row) {
            return detail::get_probability_or_nan(get_candidate(row));
        });
        table.add(std::format("source_markers_{}", rank + 1), rows,
                  [&](const Row& row) { return get_source_markers(get_candidate(row).name); });
    }
    table.add("clusters", rows,
              [](const Row& row) { return detail::join_list_items(row.clusters); });
    table.add("typical_cells", rows, [&](const Row& row) {
        Names names;
        for (const Index cell : row.typical_cells) {
            names.push_back(cells.cell_name(cell));
        }
        return detail::join_list_items(names);
    });
    return table;
}

SATL_INLINE Table disputed_table(const Result& result, const Dataset& cells) {
    Table table;
    table.add("cell", result.disputed, [&](Index cell) { return cells.cell_name(cell); });
    table.add("label", gather(result.labels, result.disputed));
    table.add("predicted", gather(result.predicted, result.disputed));
    table.add("confidence", gather(result.confidence, result.disputed));
    return table;
}

SATL_INLINE Table self_check_table(const Result& result) {
    using Row = HiddenType;
    const auto& rows = result.self_check;
    Table table;
    table.add("type", rows, [&](const Row& row) { return result.model.type_name(row.type); });
    table.add("cells", rows, [](const Row& row) { return row.cells; });
    table.add("recall", rows, [](const Row& row) { return row.recall; });
    table.add("named", rows, [&](const Row& row) { return result.model.type_name(row.named); });
    table.add("confidence", rows, [](const Row& row) { return row.confidence; });
    return table;
}

SATL_INLINE Table label_map_draft(const Result& result) {
    using Row = HiddenType;
    const Names& types = result.model.types;
    Table table;
    table.add("from", result.synonyms, [&](const Row& row) { return types[row.type]; });
    table.add("to", result.synonyms,
              [&](const Row& row) { return types[row.named == no_code ? row.type : row.named]; });
    table.add("probability", result.synonyms, [](const Row& row) { return row.confidence; });
    table.add("counterpart", result.synonyms, [&](const Row& row) {
        return row.named == no_code ? "no counterpart" : types[row.named];
    });
    table.add("no_counterpart_probability", result.synonyms,
              [](const Row& row) { return row.compute_unknown_probability(); });
    table.add("runner_up", result.synonyms,
              [&](const Row& row) { return detail::find_runner_up(row, result.model).name; });
    table.add("runner_up_probability", result.synonyms, [&](const Row& row) {
        return detail::get_probability_or_nan(detail::find_runner_up(row, result.model));
    });
    table.add("cells", result.synonyms, [](const Row& row) { return row.cells; });
    return table;
}

} // namespace satl
