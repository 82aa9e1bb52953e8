#pragma once

#include "cases.hpp"

#include <satl/label/predictor.hpp>
#include <satl/metrics/scores.hpp>

#include <array>
#include <map>
#include <print>

namespace accuracy {

/// How a true type appears in a case.
enum class Role : std::uint8_t { seen, hidden, unknown };

inline std::vector<Role> find_roles(const Case& test) {
    const Codes seen = find_shared_types(test.problem.target_types, test.problem.type_count);
    std::vector<Role> roles;
    for (const Code type : test.expected) {
        const Role role = std::ranges::contains(seen, type) ? Role::seen : Role::hidden;
        roles.push_back(type == no_code ? Role::unknown : role);
    }
    return roles;
}

/// The mean of the numbers that it is given, without the NaNs.
struct Mean {
    double sum = 0;
    double count = 0;

    void add(double value) {
        if (!std::isnan(value)) {
            sum += value;
            ++count;
        }
    }
    [[nodiscard]] double get() const { return sum / count; }
};

/// Balanced accuracy per Role; H; and, of the cells whose type has no label, the fractions that are
/// confident, and confident and correct.
using Figures = std::array<double, 6>;

inline Figures score_case(const Case& test, const TypePrediction& prediction) {
    const std::vector<Role> roles = find_roles(test);
    std::vector<Mean> recalls(roles.size());
    Mean confident;
    Mean correct;
    for (std::size_t row = 0; row < test.true_types.size(); ++row) {
        if (const Code type = test.true_types[row]; type != no_code) {
            const bool is_correct = prediction.predicted_types[row] == test.expected[type];
            const bool is_confident = prediction.confidence[row] >= high_confidence;
            recalls[type].add(is_correct ? 1 : 0);
            if (roles[type] != Role::seen) {
                confident.add(is_confident ? 1 : 0);
                correct.add(is_confident && is_correct ? 1 : 0);
            }
        }
    }
    std::array<Mean, 3> by_role;
    Mean unseen;
    for (std::size_t type = 0; type < roles.size(); ++type) {
        if (test.is_scored[type]) {
            by_role.at(std::to_underlying(roles[type])).add(recalls[type].get());
            unseen.add(roles[type] == Role::seen ? std::nan("") : recalls[type].get());
        }
    }
    return {by_role[0].get(), by_role[1].get(),
            by_role[2].get(), Scores::of(by_role[0].get(), unseen.get()).h,
            confident.get(),  correct.get()};
}

/// One row per value of `get_key`, in order of first appearance.
template <class GetKey>
void print_figures(std::span<const Case> cases, std::span<const Figures> figures, GetKey get_key) {
    Names keys;
    std::map<std::string, std::array<Mean, 6>> means;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const std::string key = get_key(cases[i]);
        if (!means.contains(key)) {
            keys.push_back(key);
        }
        for (std::size_t figure = 0; figure < figures[i].size(); ++figure) {
            means[key].at(figure).add(figures[i].at(figure));
        }
    }
    std::println("{:24}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}", "", "seen", "hidden", "unknown", "H",
                 "coverage", "precision");
    for (const std::string& key : keys) {
        const auto& [seen, hidden, unknown, h, confident, correct] = means[key];
        std::println("{:24}{:10.3f}{:10.3f}{:10.3f}{:10.3f}{:10.3f}{:10.3f}", key, seen.get(),
                     hidden.get(), unknown.get(), h.get(), confident.get(),
                     correct.get() / confident.get());
    }
}

} // namespace accuracy
