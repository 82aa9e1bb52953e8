#include "summary.hpp"

#include "console.hpp"

#include <satl/pipeline/tables.hpp>

#include <algorithm>
#include <cmath>
#include <format>

namespace satl::cli {
namespace {

std::string format_candidate(const Candidate& candidate) {
    return std::format("{} ({:.2f})", candidate.name, candidate.probability);
}

std::string format_remarks(const PopulationReview& row) {
    Names parts;
    for (const Candidate& candidate : row.candidates) {
        if (candidate.name != row.label.name && candidate.probability >= 0.05) {
            parts.push_back("or " + format_candidate(candidate));
        }
    }
    if (row.single_batch) {
        parts.push_back("only in batch " + row.batches.front().name);
    }
    return format_list(parts);
}

void print_populations(const Review& review) {
    constexpr Index max_rows = 25;
    const auto& populations = review.populations;
    // Discovered populations come before those with given labels.
    const Indices order = argsort_by(make_index_range(std::ssize(populations)), [&](Index i) {
        return std::pair{20 * populations[i].given > populations[i].cells, -populations[i].cells};
    });
    std::vector<Names> rows{{"population", "cells", "given", "label", "probability", "status", ""}};
    for (Index i = 0; i < std::min(max_rows, std::ssize(order)); ++i) {
        const PopulationReview& row = populations[order[i]];
        rows.push_back(
            {std::format("{}", row.population + 1), std::format("{}", row.cells),
             std::format("{}", row.given), row.label.name,
             review.has_probabilities ? std::format("{:.2f}", row.label.probability) : "-",
             std::string(to_string(row.status)), format_remarks(row)});
    }
    print_rows(rows);
    if (std::ssize(populations) > max_rows) {
        print_line(std::format("  and {} more in types.csv", std::ssize(populations) - max_rows));
    }
}

void print_next_labels(const Result& result, const Dataset& cells) {
    constexpr Index max_row_count = 3;
    if (result.next_labels.empty()) {
        return;
    }
    const Table table = next_label_table(result, cells, max_row_count);
    const auto get_text_column = [&](std::string_view name) {
        return std::get<Names>(
            std::ranges::find(table.columns, name, &Table::Column::name)->values);
    };
    const Names markers = get_text_column("markers");
    const Names clusters = get_text_column("clusters");
    const bool has_clusters = !result.clusters.empty();
    std::vector<Names> rows{
        {"population", "candidates", "markers", has_clusters ? "clusters" : ""}};
    for (Index i = 0; i < table.rows(); ++i) {
        const NextLabel& row = result.next_labels[i];
        std::string candidates = format_candidate(row.candidates.front());
        if (row.candidates.size() > 1) {
            candidates += " or " + format_candidate(row.candidates[1]);
        }
        rows.push_back(
            {std::format("{}", row.population + 1), candidates, markers[i], clusters[i]});
    }
    print_line();
    print_line(std::format("Label next: if you recognise one of these, add its {} in "
                           "next_labels.csv to --target-labels.",
                           has_clusters ? "clusters" : "typical_cells"));
    print_rows(rows);
    print_line();
}

void print_self_check(const Result& result) {
    Names failed_types;
    double recall = 0;
    for (const HiddenType& hidden : result.self_check) {
        recall += hidden.recall / static_cast<double>(result.self_check.size());
        if (hidden.named != hidden.type) {
            failed_types.push_back(std::format(
                "{} became {}", result.model.type_name(hidden.type),
                format_candidate({result.model.type_name(hidden.named), hidden.confidence})));
        }
    }
    print_line(
        std::format("Self-check: {} of {} hidden types came back, with a mean recall of {:.2f}{}.",
                    result.self_check.size() - failed_types.size(), result.self_check.size(),
                    recall, failed_types.empty() ? "" : "; " + format_list(failed_types)));
}

void print_orthologs(const OrthologUse& use, const Model& model) {
    print_line(std::format("Orthologs: {} expressed pairs {}", use.pairs,
                           use.weight > 0
                               ? std::format("agree with the data (weight {:.2f}), and {:.0f}% of "
                                             "the target has a counterpart in the source.",
                                             use.weight, 100 * use.counterpart_share)
                               : "agree with the data no better than chance, and were ignored."));
    Names anchors;
    for (const InferredAnchor& anchor : use.anchors) {
        anchors.push_back(format_candidate({model.type_name(anchor.type), anchor.probability}));
    }
    if (!anchors.empty()) {
        print_line(std::format("These anchors are inferred from orthologs, not given: {}.",
                               format_list(anchors, 25)));
    }
}

Index count_withheld_labels(const Prediction& prediction) {
    Index count = 0;
    for (Index cell = 0; cell < prediction.size(); ++cell) {
        count += static_cast<Index>(prediction.labels[cell].empty() &&
                                    !prediction.predicted[cell].empty());
    }
    return count;
}

void print_unmatched_cells(const Review& review) {
    // Some damaged cells and doublets match no population in any data set.
    constexpr double min_reported_share = 0.02;
    const double share = static_cast<double>(review.unmatched_cell_count) /
                         static_cast<double>(std::max<Index>(1, review.usable_cell_count));
    if (share >= min_reported_share) {
        print_line(std::format("No population of the model matches {} ({:.0f}%): {}.",
                               format_count(review.unmatched_cell_count, "cell"), 100 * share,
                               review.is_other_tissue()
                                   ? "this looks like another tissue, so trust none of the labels"
                                   : "these may be new types, or of low quality"));
    }
}

Names make_score_row(std::string name, const Scores& scores) {
    return {std::move(name), format_score(scores.seen), format_score(scores.unseen),
            format_score(scores.h)};
}

} // namespace

std::string format_score(double score) {
    return std::isnan(score) ? "-" : std::format("{:.3f}", score);
}

void print_summary(const Prediction& prediction, const Review& review) {
    Names counts;
    for (const Status status :
         {Status::given, Status::named, Status::ambiguous, Status::unknown, Status::unusable}) {
        if (const auto count = std::ranges::count(prediction.status, status); count > 0) {
            counts.push_back(std::format("{} {}", count, to_string(status)));
        }
    }
    const auto flagged = prediction.size() - std::ranges::count(prediction.qc, 0);
    const auto droplet_count = std::ranges::count(prediction.qc, quality_flag::empty_droplet);
    const std::string droplets =
        droplet_count > 0 ? std::format(", {} as empty droplets", droplet_count) : "";
    print_line(std::format(
        "{}: {}.{}", format_count(prediction.size(), "cell"), format_list(counts),
        flagged > 0 ? std::format(" Quality control flags {}{}.", flagged, droplets) : ""));
    if (const auto count = count_withheld_labels(prediction); count > 0) {
        print_line(std::format("{} below --min-confidence, with an empty label; `predicted` has "
                               "the best guess.",
                               format_count(count, "cell")));
    }
    print_unmatched_cells(review);
    print_line();
    print_populations(review);
    print_line();
    if (!review.not_found.empty()) {
        print_line(std::format("Source types not found: {}.", format_list(review.not_found, 12)));
    }
}

void print_summary(const Result& result, const Dataset& cells) {
    if (result.orthologs && result.orthologs->is_reference_unfit()) {
        print_line("Most of the target matches no source type. Check that the source is of the "
                   "same tissue.");
    }
    print_summary(result, result.review);
    if (result.orthologs) {
        print_orthologs(*result.orthologs, result.model);
    }
    Names synonyms;
    for (const HiddenType& synonym : result.synonyms) {
        synonyms.push_back(std::format(
            "{}, likeliest {}", result.model.type_name(synonym.type),
            synonym.named == no_code
                ? "a type of its own"
                : format_candidate({result.model.type_name(synonym.named), synonym.confidence})));
    }
    for (const std::string& line :
         std::span(synonyms).first(std::min<std::size_t>(synonyms.size(), 10))) {
        print_line(std::format(
            "Only in the target: {}; label_map_draft.csv is a start for --label-map.", line));
    }
    if (!result.disputed.empty()) {
        print_line(std::format("The model disputes {}; they are kept, and listed in disputed.csv.",
                               format_count(result.disputed.size(), "given label")));
    }
    if (const Names mixed = list_mixed_clusters(result.clusters); !mixed.empty()) {
        print_line(std::format("Mixed clusters: {}.", format_list(mixed, 12)));
    }
    if (!result.self_check.empty()) {
        print_self_check(result);
    }
    print_next_labels(result, cells);
}

void print_summary(const Evaluation& evaluation) {
    std::vector<Names> splits{{"masked", "S", "U", "H"}};
    for (const SplitScores& split : evaluation.splits) {
        splits.push_back(make_score_row(
            std::format("{}{}{}", split.masked.empty() ? "none" : format_list(split.masked),
                        split.absent.empty() ? "" : "; absent " + format_list(split.absent),
                        split.novel.empty() ? "" : "; novel " + format_list(split.novel)),
            split.scores));
    }
    print_rows(splits);
    print_line();
    std::vector<Names> types{{"type", "S", "U", "H", "test cells"}};
    for (const TypeScores& type : evaluation.types) {
        types.push_back(make_score_row(type.type, type.scores));
        types.back().push_back(std::format("{}", type.test_cells));
    }
    print_rows(types);
    print_line();
    print_line(std::format("Mean of {}: S {}, U {}, H {}",
                           format_count(evaluation.splits.size(), "split"),
                           format_score(evaluation.mean.seen), format_score(evaluation.mean.unseen),
                           format_score(evaluation.mean.h)));
}

} // namespace satl::cli
