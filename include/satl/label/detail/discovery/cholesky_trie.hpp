#pragma once

#include <satl/label/detail/discovery/kernel.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace satl::detail::discovery {

/// A named population after those of `parent`: a node of the trie of hypotheses. The root is 0.
struct Hypothesis {
    Index parent = 0;
    Index node = 0;
    Index name = 0;
    Index depth = 0; ///< The number of named populations.
};

/// The Cholesky factors of one kernel for all hypotheses. Each stores only the row that it adds.
class CholeskyTrie {
public:
    using Row = Eigen::Array<float, 1, Eigen::Dynamic>;

    /// Populations are conditioned on the anchors and on at most this many named ones, which keeps
    /// the time quadratic in the number of types.
    static constexpr Index max_depth = 48;

    explicit CholeskyTrie(const ConditionalKernel& kernel)
        : kernel_(kernel), name_count_(kernel.names.rows()),
          entries_(1, {Row(), kernel.names.diagonal(), Row()}), log_variances_(name_count_) {}

    /// Per name, the log variance of (node, name) given the hypotheses in `path`, which runs from
    /// the root's child down and has at most `max_depth` entries.
    const Row& compute_log_variances(std::span<const Hypothesis> hypotheses, const Indices& path,
                                     Index node) {
        constexpr float min_variance = 1e-2F;
        const float node_variance = solve_node(hypotheses, path, node);
        log_variances_ = entries_[path.empty() ? 0 : path.back()].name_variances + node_variance +
                         2 * kernel_.cross.row(node).array();
        for (std::size_t j = 0; j < path.size(); ++j) {
            log_variances_ -= 2 * solution_[j] * entries_[path[j]].name_coefficients;
        }
        log_variances_ = log_variances_.max(min_variance).log();
        return log_variances_;
    }

    /// Appends the entry of `hypotheses.back()`, whose parent has `path`.
    void extend(std::span<const Hypothesis> hypotheses, const Indices& path, float log_variance) {
        Entry entry;
        if (const Hypothesis& last_hypothesis = hypotheses.back();
            last_hypothesis.depth <= max_depth) {
            solve_node(hypotheses, path, last_hypothesis.node);
            entry.factor_row.resize(std::ssize(path) + 1);
            entry.name_coefficients =
                kernel_.names.row(last_hypothesis.name) + kernel_.cross.row(last_hypothesis.node);
            for (Index j = 0; j < std::ssize(path); ++j) {
                const Row& coefficients = entries_[path[j]].name_coefficients;
                entry.factor_row(j) = solution_[j] + coefficients(last_hypothesis.name);
                entry.name_coefficients -= entry.factor_row(j) * coefficients;
            }
            const float inverse_pivot = std::exp(-log_variance / 2);
            entry.factor_row(std::ssize(path)) = inverse_pivot;
            entry.name_coefficients *= inverse_pivot;
            entry.name_variances =
                entries_[last_hypothesis.parent].name_variances - entry.name_coefficients.square();
        }
        entries_.push_back(std::move(entry));
    }

private:
    struct Entry {
        Row name_coefficients{}; ///< The names' part of the forward substitution.
        Row name_variances{};    ///< The names' variances, less all squared coefficients so far.
        Row factor_row{};        ///< With the diagonal entry inverted.
    };

    /// The node's part of the forward substitution. Returns its variance less the squares of that.
    float solve_node(std::span<const Hypothesis> hypotheses, const Indices& path, Index node) {
        float variance = kernel_.nodes(node, node);
        for (std::size_t j = 0; j < path.size(); ++j) {
            const Hypothesis& previous = hypotheses[path[j]];
            const float* const row = entries_[path[j]].factor_row.data();
            float value = kernel_.nodes(node, previous.node) + kernel_.cross(node, previous.name);
            for (std::size_t k = 0; k < j; ++k) {
                value -= row[k] * solution_[k];
            }
            solution_[j] = value * row[j];
            variance -= solution_[j] * solution_[j];
        }
        return variance;
    }

    const ConditionalKernel& kernel_;
    Index name_count_;
    std::vector<Entry> entries_;
    std::vector<float> solution_ = std::vector<float>(max_depth);
    Row log_variances_;
};

} // namespace satl::detail::discovery
