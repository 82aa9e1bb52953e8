#pragma once

#include <satl/label/detail/discovery/cholesky_trie.hpp>
#include <satl/label/detail/discovery/name_prices.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

namespace satl::detail::discovery {

/// The likely assignments, as paths through a graph. A state is a leaf position together with the
/// named populations before it, and an arc adds one population. Arcs are in topological order.
struct Lattice {
    struct Arc {
        Index from = 0;
        Index to = 0;
        Index node = 0;
        Index option = 0;
        Index named_count = 0; ///< Before this arc.
        Eigen::Array3f log_variances = Eigen::Array3f::Zero();
        double log_weight = 0;  ///< Of all paths from the start that end in this arc.
        double probability = 0; ///< That the assignment contains it.
    };

    std::vector<Arc> arcs{};
    std::vector<double> log_weights{0}; ///< Per state, of all paths to it.

    /// Nodes × options.
    [[nodiscard]] Matrix compute_marginals(const MatchModel& model) const {
        Matrix marginals = Matrix::Zero(model.tree.node_count(), model.option_count());
        for (const Arc& arc : arcs) {
            marginals(arc.node, arc.option) += arc.probability;
        }
        return marginals;
    }
};

/// Sums over assignments from the first leaf position to the last, and keeps the `width` best arcs
/// that end at each. With an unbounded width the marginals are exact.
class BeamSearch {
public:
    BeamSearch(const MatchModel& model, const TermVector& weights, Index width)
        : model_(model), scores_(model, weights), prices_(compute_name_prices(model, scores_)),
          width_(width), tries_{CholeskyTrie(model.kernels[0]), CholeskyTrie(model.kernels[1]),
                                CholeskyTrie(model.kernels[2])},
          states_(model.tree.leaf_count + 1) {
        states_[0].push_back({0, 0});
    }

    [[nodiscard]] Lattice run() && {
        std::vector<Indices> nodes_by_end(states_.size());
        for (Index node = 0; node < model_.tree.node_count(); ++node) {
            nodes_by_end[model_.tree.ranges[node].end()].push_back(node);
        }
        for (Index end = 1; end < std::ssize(states_); ++end) {
            candidates_.clear();
            min_priority_ = std::numeric_limits<double>::lowest();
            for (const Index node : nodes_by_end[end]) {
                for (const State& state : states_[model_.tree.ranges[node].first]) {
                    expand_state(state, node);
                }
            }
            prune_candidates();
            commit_candidates(end);
        }
        compute_arc_probabilities();
        return std::move(lattice_);
    }

private:
    /// Arcs whose priority is this far below the best are dropped at any width.
    static constexpr double max_deficit = 20;

    struct State {
        Index index;
        Index hypothesis;
    };

    struct Candidate {
        double priority;
        Index hypothesis;
        Lattice::Arc arc;
    };

    void trace_path(Index hypothesis) {
        path_.resize(std::min(hypotheses_[hypothesis].depth, CholeskyTrie::max_depth));
        for (; hypothesis > 0; hypothesis = hypotheses_[hypothesis].parent) {
            if (hypotheses_[hypothesis].depth <= std::ssize(path_)) {
                path_[hypotheses_[hypothesis].depth - 1] = hypothesis;
            }
        }
    }

    void expand_state(State state, Index node) {
        const Index name_count = model_.name_count();
        const Index depth = hypotheses_[state.hypothesis].depth;
        const auto prices = prices_.row(model_.tree.ranges[node].end());
        option_scores_ = scores_.unary.row(node);
        auto name_scores = option_scores_.head(name_count);
        name_scores += scores_.choices(depth);
        trace_path(state.hypothesis);
        std::array<const CholeskyTrie::Row*, 3> log_variances{};
        for (std::size_t k = 0; k < tries_.size(); ++k) {
            log_variances.at(k) = &tries_.at(k).compute_log_variances(hypotheses_, path_, node);
            name_scores += scores_.variance_weights(static_cast<Index>(k)) * *log_variances.at(k);
        }
        double total_price = 0;
        for (Index used = state.hypothesis; used > 0; used = hypotheses_[used].parent) {
            total_price += prices(hypotheses_[used].name);
            name_scores(hypotheses_[used].name) = std::numeric_limits<float>::lowest();
        }
        for (Index option = option_scores_.size() - 1; option >= 0; --option) {
            const bool is_name = option < name_count;
            const double log_weight = lattice_.log_weights[state.index] + option_scores_(option);
            const double priority = log_weight - total_price - (is_name ? prices(option) : 0);
            if (priority <= min_priority_) {
                continue;
            }
            min_priority_ = std::max(min_priority_, priority - max_deficit);
            Lattice::Arc arc{.from = state.index,
                             .node = node,
                             .option = option,
                             .named_count = depth,
                             .log_weight = log_weight};
            for (std::size_t k = 0; is_name && k < tries_.size(); ++k) {
                arc.log_variances(static_cast<Index>(k)) = (*log_variances.at(k))(option);
            }
            candidates_.push_back({priority, state.hypothesis, arc});
        }
        if (std::ssize(candidates_) / 4 > width_) {
            prune_candidates();
        }
    }

    void prune_candidates() {
        std::erase_if(candidates_, [&](const Candidate& x) { return x.priority < min_priority_; });
        if (std::ssize(candidates_) > width_) {
            const auto last = candidates_.begin() + width_;
            std::nth_element(
                candidates_.begin(), last, candidates_.end(),
                [](const Candidate& a, const Candidate& b) { return a.priority > b.priority; });
            min_priority_ = last->priority;
            candidates_.erase(last, candidates_.end());
        }
    }

    /// Arcs that leave the named populations unchanged share their end state.
    void commit_candidates(Index end) {
        std::map<Index, Index> state_of_hypothesis;
        for (auto& [priority, hypothesis, arc] : candidates_) {
            if (arc.option < model_.name_count()) {
                trace_path(hypothesis);
                hypotheses_.push_back({hypothesis, arc.node, arc.option, arc.named_count + 1});
                hypothesis = std::ssize(hypotheses_) - 1;
                for (std::size_t k = 0; k < tries_.size(); ++k) {
                    tries_.at(k).extend(hypotheses_, path_,
                                        arc.log_variances(static_cast<Index>(k)));
                }
            }
            std::vector<double>& log_weights = lattice_.log_weights;
            const auto [entry, is_new] =
                state_of_hypothesis.try_emplace(hypothesis, std::ssize(log_weights));
            arc.to = entry->second;
            if (is_new) {
                log_weights.push_back(arc.log_weight);
                states_[end].push_back({arc.to, hypothesis});
            } else {
                log_weights[arc.to] = add_logs(log_weights[arc.to], arc.log_weight);
            }
            lattice_.arcs.push_back(arc);
        }
    }

    void compute_arc_probabilities() {
        const std::vector<double>& log_weights = lattice_.log_weights;
        double total = std::numeric_limits<double>::lowest();
        for (const State& state : states_.back()) {
            total = add_logs(total, log_weights[state.index]);
        }
        std::vector<double> probabilities(log_weights.size());
        for (const State& state : states_.back()) {
            probabilities[state.index] = std::exp(log_weights[state.index] - total);
        }
        for (Lattice::Arc& arc : lattice_.arcs | std::views::reverse) {
            if (probabilities[arc.to] > 0) {
                arc.probability =
                    probabilities[arc.to] * std::exp(arc.log_weight - log_weights[arc.to]);
                probabilities[arc.from] += arc.probability;
            }
        }
    }

    const MatchModel& model_;
    MatchScores scores_;
    FloatMatrix prices_;
    Index width_;
    std::array<CholeskyTrie, 3> tries_;
    std::vector<Hypothesis> hypotheses_{Hypothesis{}};
    std::vector<std::vector<State>> states_; ///< Per leaf position.
    std::vector<Candidate> candidates_;
    double min_priority_ = 0;
    Indices path_;
    CholeskyTrie::Row option_scores_;
    Lattice lattice_;
};

/// The width falls with the number of names, which keeps the time quadratic in it.
[[nodiscard]] inline Lattice search_assignments(const MatchModel& model,
                                                const TermVector& weights) {
    if (model.tree.leaf_count == 0) {
        return {};
    }
    const Index width = std::clamp<Index>(4000 / (model.name_count() + 1), 8, 100);
    return BeamSearch(model, weights, width).run();
}

} // namespace satl::detail::discovery
