#pragma once

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/io/read_cells.hpp>
#include <satl/io/read_labels.hpp>
#include <satl/label/problem.hpp>
#include <satl/pipeline/preparation.hpp>
#include <satl/project/pca.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace accuracy {

using namespace satl;

/// Two fully labelled species, as features.
struct Task {
    std::string name{};
    std::string tissue{}; ///< Tasks of one tissue are left out of a fit together.
    std::shared_ptr<const PreparedInputs> inputs{};
    LabelProblem problem{};
    std::vector<bool> is_test{}; ///< The published split of ready features; else empty.
    Codes donors{};
    MatchEvidence homology{}; ///< Empty without a table.
};

/// A problem with some labels hidden, and the expected answers.
struct Case {
    const Task* task = nullptr;
    std::string scenario{};
    LabelProblem problem{};
    Codes true_types{}; ///< Per target row, in the task's numbering; `no_code` is not scored.
    Codes expected{};   ///< Per true type, in the problem's numbering; `no_code` is unknown.
    std::vector<bool> is_scored{}; ///< Per true type.
};

inline constexpr Index min_scored_cell_count = 5;

inline const Names count_scenarios{"two",      "half",           "three",  "five_cells",
                                   "clusters", "split_clusters", "donors", "missing_types",
                                   "homologs", "three_homologs"};
inline const Names feature_scenarios{"two",     "four",  "few",    "rest",  "absent",
                                     "phantom", "novel", "shares", "noisy", "donor"};

/// Keeps the rows, replaces the target's labels by `given`, and renumbers the types.
inline Case make_case(const Task& task, std::string scenario, const Codes& given,
                      const Indices& source_rows, const Indices& target_rows) {
    LabelProblem problem = task.problem;
    problem.target_types = given;
    if (scenario.ends_with("homologs")) {
        problem.evidence = task.homology;
    }
    Case result{&task,
                std::move(scenario),
                select_rows(problem, source_rows, target_rows),
                gather(task.problem.target_types, target_rows),
                Codes(task.problem.type_count, no_code),
                std::vector<bool>(task.problem.type_count, true)};
    const Codes old_codes = remove_unused_types(result.problem);
    for (Code type = 0; type < std::ssize(old_codes); ++type) {
        result.expected[old_codes[type]] = type;
    }
    for (std::size_t row = 0; row < target_rows.size(); ++row) {
        if (result.problem.target_types[row] != no_code) {
            result.true_types[row] = no_code;
        }
    }
    return result;
}

/// The true types as clusters; with `is_split`, each large one is cut in two along its first
/// feature.
inline Codes make_clusters(const LabelProblem& problem, bool is_split) {
    constexpr std::size_t min_split_size = 60;
    Codes clusters = problem.target_types;
    Code next = problem.type_count;
    for (const Indices& cells : group_indices(problem.target_types, problem.type_count)) {
        if (is_split && cells.size() >= min_split_size) {
            const Indices order =
                argsort_by(cells, [&](Index row) { return problem.target(row, 0); });
            for (std::size_t rank = 0; rank < order.size() / 2; ++rank) {
                clusters[order[rank]] = next;
            }
            ++next;
        }
    }
    return clusters;
}

/// The labels of the `anchors`, on all cells of half of the donors.
inline Codes label_half_of_donors(const LabelProblem& problem, const Indices& anchors,
                                  Random& random) {
    const Index donor_count = std::ranges::max(problem.target_batches) + 1;
    const Indices donors = random.sample(make_index_range(donor_count), donor_count / 2);
    Codes labels = problem.target_types;
    for (std::size_t row = 0; row < labels.size(); ++row) {
        if (!std::ranges::contains(anchors, labels[row]) ||
            !std::ranges::contains(donors, problem.target_batches[row])) {
            labels[row] = no_code;
        }
    }
    return labels;
}

/// Only some shared types are labelled. Every type of both species stays, except that
/// "missing_types" removes two thirds of the other shared ones from the target.
inline Case draw_count_case(const Task& task, const std::string& scenario, Random& random) {
    const LabelProblem& full = task.problem;
    const auto members = group_indices(full.target_types, full.type_count);
    const auto source_members = group_indices(full.source_types, full.type_count);
    const auto is_scored = [&](Index type) {
        return std::ssize(members[type]) >= min_scored_cell_count &&
               (type >= full.source_type_count ||
                std::ssize(source_members[type]) >= min_scored_cell_count);
    };
    const Indices shared = indices_where(full.source_type_count, is_scored);
    Index anchor_count = 3;
    if (scenario == "homologs") {
        anchor_count = 0;
    } else if (scenario == "two") {
        anchor_count = std::ssize(shared) - 2;
    } else if (scenario == "half" || scenario == "five_cells" || scenario == "donors") {
        anchor_count = std::max<Index>(3, std::ssize(shared) / 2);
    }
    const bool has_clusters = scenario.ends_with("clusters");
    Codes given(full.target_types.size(), no_code);
    const Indices anchors = random.sample(shared, anchor_count);
    for (const Index type : anchors) {
        const Index size = std::ssize(members[type]);
        const Index count = scenario == "five_cells" ? std::min<Index>(5, size - 1) : size / 2;
        for (const Index row : random.sample(members[type], has_clusters ? size : count)) {
            given[row] = static_cast<Code>(type);
        }
    }
    if (scenario == "donors") {
        given = label_half_of_donors(full, anchors, random);
    }
    Indices missing_types;
    if (scenario == "missing_types") {
        missing_types = random.sample(shared, std::ssize(shared) * 2 / 3);
    }
    const Indices rows = indices_where(full.target.rows(), [&](Index row) {
        const Index type = full.target_types[row];
        return std::ranges::contains(anchors, type) || !std::ranges::contains(missing_types, type);
    });
    Case result = make_case(task, scenario, given, make_index_range(full.source.rows()), rows);
    for (Code type = 0; type < full.type_count; ++type) {
        result.is_scored[type] = is_scored(type);
    }
    if (has_clusters) {
        result.problem.target_clusters = make_clusters(full, scenario == "split_clusters");
    }
    return result;
}

/// Which target rows of ready features carry a label, and which are tested.
struct Roles {
    std::vector<Indices> labelled{}; ///< Per type, as is `tested`.
    std::vector<Indices> tested{};
};

inline Roles assign_roles(const Task& task, const std::string& scenario, const Indices& hidden,
                          Random& random) {
    const LabelProblem& full = task.problem;
    const Index donor_count = *std::ranges::max_element(task.donors) + 1;
    const Indices annotated = random.sample(make_index_range(donor_count), (donor_count + 1) / 2);
    Roles roles{std::vector<Indices>(full.type_count), std::vector<Indices>(full.type_count)};
    for (Index row = 0; row < full.target.rows(); ++row) {
        const Code type = full.target_types[row];
        bool is_tested = task.is_test[row];
        if (scenario == "rest") {
            is_tested = std::ranges::contains(hidden, type);
        } else if (scenario == "donor") {
            is_tested = !std::ranges::contains(annotated, task.donors[row]);
        }
        (is_tested ? roles.tested : roles.labelled)[type].push_back(row);
    }
    for (Code type = 0; type < full.type_count; ++type) {
        const double fraction = std::pow(20, -random.uniform());
        for (Indices* rows : {&roles.labelled[type], &roles.tested[type]}) {
            if (scenario == "shares") {
                const auto size = static_cast<double>(rows->size());
                *rows = random.sample(*rows, std::max<Index>(10, std::lround(fraction * size)));
            }
        }
        if (scenario == "few") {
            roles.labelled[type] = random.sample(roles.labelled[type], 10);
        }
    }
    return roles;
}

/// The paper's protocol, on its features, with the variations that the scenarios name.
inline Case draw_feature_case(const Task& task, const std::string& scenario, Random& random) {
    constexpr double noise_rate = 0.05;
    const LabelProblem& full = task.problem;
    const Indices types = random.shuffle(make_index_range(full.type_count));
    const std::map<std::string, Index> hidden_counts{{"four", 4}, {"rest", 3}, {"phantom", 0}};
    const Index hidden_count = hidden_counts.contains(scenario) ? hidden_counts.at(scenario) : 2;
    const Index absent_count = scenario == "absent" || scenario == "phantom" ? 2 : 0;
    const Roles roles =
        assign_roles(task, scenario, {types.begin(), types.begin() + hidden_count}, random);
    Codes given(full.target_types.size(), no_code);
    Indices rows;
    Indices noisy;
    for (Index rank = 0; rank < full.type_count - absent_count; ++rank) {
        rows.append_range(roles.tested[types[rank]]);
        for (const Index row : roles.labelled[types[rank]]) {
            if (rank >= hidden_count) {
                given[row] = static_cast<Code>(types[rank]);
                rows.push_back(row);
            }
            if (scenario == "noisy" && random.uniform() < noise_rate) {
                noisy.push_back(row);
            }
        }
    }
    Codes labels = given;
    std::erase(labels, no_code);
    for (const Index row : noisy) {
        if (given[row] == no_code) {
            rows.push_back(row);
        }
        given[row] = labels[random.uniform_index(std::ssize(labels))];
    }
    const Indices source_rows = indices_where(full.source.rows(), [&](Index row) {
        return scenario != "novel" || full.source_types[row] != types.front();
    });
    return make_case(task, "features/" + scenario, given, source_rows, random.shuffle(rows));
}

inline std::vector<Case> draw_cases(const std::vector<Task>& tasks, Index count,
                                    std::uint64_t seed) {
    std::vector<Case> cases;
    for (const Task& task : tasks) {
        const bool has_counts = task.is_test.empty();
        for (const std::string& scenario : has_counts ? count_scenarios : feature_scenarios) {
            if ((scenario.ends_with("homologs") && !task.homology) ||
                (scenario == "donors" && !std::ranges::contains(task.problem.target_batches, 1))) {
                continue;
            }
            Random random(seed, task.name + scenario);
            for (Index i = 0; i < count; ++i) {
                cases.push_back(has_counts ? draw_count_case(task, scenario, random)
                                           : draw_feature_case(task, scenario, random));
            }
        }
    }
    return cases;
}

} // namespace accuracy
