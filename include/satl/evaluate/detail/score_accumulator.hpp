#pragma once

#include <satl/evaluate/detail/split.hpp>
#include <satl/evaluate/evaluation.hpp>
#include <satl/metrics/scores.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

namespace satl::detail {

/// The mean of the values that are not NaN.
class RunningMean {
public:
    void add(double value) {
        sum_ += is_nan(value) ? 0 : value;
        count_ += is_nan(value) ? 0 : 1;
    }
    [[nodiscard]] double value() const { return count_ > 0 ? sum_ / count_ : std::nan(""); }

private:
    double sum_ = 0;
    double count_ = 0;
};

/// Accumulates the predicted types of each split into an Evaluation.
class ScoreAccumulator {
public:
    ScoreAccumulator(Names types, Codes truth)
        : types_(std::move(types)), truth_(std::move(truth)), seen_(types_.size()),
          masked_(types_.size()),
          seen_confusion_(Matrix::Zero(std::ssize(types_), std::ssize(types_) + 1)),
          masked_confusion_(seen_confusion_) {}

    void add_split(const Split& split, const Codes& predicted_types) {
        Codes truth;
        Codes scored_types;
        for (std::size_t cell = 0; cell < truth_.size(); ++cell) {
            const Code type = truth_[cell];
            const Code predicted = predicted_types[cell];
            if (contains_type(split.absent, type)) {
                continue;
            }
            truth.push_back(type);
            scored_types.push_back(
                predicted == no_code && contains_type(split.novel, type) ? type : predicted);
            Matrix& confusion =
                contains_type(split.masked, type) ? masked_confusion_ : seen_confusion_;
            confusion(type, predicted == no_code ? std::ssize(types_) : predicted) += 1;
        }
        const auto recall = recalls(truth, scored_types);
        for (const auto& [type, share] : recall) {
            (contains_type(split.masked, type) ? masked_ : seen_)[type].add(share);
        }
        splits_.push_back({gather(types_, split.masked), gather(types_, split.absent),
                           gather(types_, split.novel), scores(recall, split.masked)});
    }

    [[nodiscard]] Evaluation make_evaluation() const {
        RunningMean seen;
        RunningMean unseen;
        RunningMean h;
        for (const SplitScores& split : splits_) {
            seen.add(split.scores.seen);
            unseen.add(split.scores.unseen);
            h.add(split.scores.h);
        }
        Evaluation evaluation{.mean = {seen.value(), unseen.value(), h.value()},
                              .splits = splits_,
                              .answers = types_};
        evaluation.answers.emplace_back(unknown_label);
        const auto members = group_indices(truth_, static_cast<Code>(types_.size()));
        const Indices tested_types =
            indices_where(std::ssize(types_), [&](Index t) { return !members[t].empty(); });
        for (const Index type : tested_types) {
            evaluation.types.push_back({types_[type], std::ssize(members[type]),
                                        Scores::of(seen_[type].value(), masked_[type].value())});
        }
        evaluation.seen_confusion = take_rows(seen_confusion_, tested_types);
        evaluation.masked_confusion = take_rows(masked_confusion_, tested_types);
        return evaluation;
    }

private:
    Names types_;
    Codes truth_;
    std::vector<RunningMean> seen_;
    std::vector<RunningMean> masked_;
    Matrix seen_confusion_;
    Matrix masked_confusion_;
    std::vector<SplitScores> splits_;
};

} // namespace satl::detail
