#pragma once

#include <satl/core/context.hpp>
#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/project/detail/option_checks.hpp>
#include <satl/project/training_options.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>

namespace satl::detail::nn {

/// Draws batches from `cells`, which are reshuffled for each epoch.
class BatchSampler {
public:
    BatchSampler(Indices cells, Index size, Random random)
        : cells_(std::move(cells)), batch_size_(std::min(size, std::ssize(cells_))),
          random_(random) {}

    [[nodiscard]] Indices draw_batch() {
        Indices batch(batch_size_);
        for (Index& cell : batch) {
            if (position_ == 0) {
                cells_ = random_.shuffle(cells_);
            }
            cell = cells_[position_];
            position_ = (position_ + 1) % std::ssize(cells_);
        }
        std::ranges::sort(batch);
        return batch;
    }

private:
    Indices cells_;
    Index batch_size_;
    Random random_;
    Index position_ = 0;
};

/// Counts plateaus: runs of `patience` checks in which the loss does not improve.
class PlateauCounter {
public:
    explicit PlateauCounter(const TrainingOptions& options) : options_(options) {}

    void record_loss(double loss) {
        if (loss + options_.tolerance * std::abs(loss) < best_loss_) {
            best_loss_ = loss;
            checks_without_improvement_ = 0;
        } else if (++checks_without_improvement_ == options_.patience) {
            checks_without_improvement_ = 0;
            ++count_;
        }
    }

    [[nodiscard]] Index count() const { return count_; }

private:
    TrainingOptions options_;
    double best_loss_ = std::numeric_limits<double>::infinity();
    Index checks_without_improvement_ = 0;
    Index count_ = 0;
};

/// Both callbacks return the mean loss of the given cells.
struct TrainingCallbacks {
    std::string_view name;
    std::function<double(const Indices& cells, Index step, double rate)> train_step;
    std::function<double(const Indices& cells)> compute_loss;
};

inline void validate_options(const TrainingOptions& options) {
    require_at_least("training.batch", options.batch, 2);
    require_positive("training.rate", options.rate);
    require_at_least("training.max_steps", options.max_steps, 1);
    require_at_least("training.check_every", options.check_every, 1);
    require_at_least("training.patience", options.patience, 0);
    require_nonnegative("training.tolerance", options.tolerance);
}

/// Trains on at least two `cells` with validated `options`, and returns the number of steps.
inline Index train(const TrainingCallbacks& network, const Indices& cells,
                   const TrainingOptions& options, const Context& context) {

    // Under 200 cells a validation split is too small, so all cells serve both purposes.
    Indices training_cells = Random(context.seed, "held-out cells").shuffle(cells);
    Indices validation_cells = cells;
    if (cells.size() >= 200) {
        validation_cells.assign(training_cells.end() - std::min<Index>(512, std::ssize(cells) / 10),
                                training_cells.end());
        training_cells.resize(cells.size() - validation_cells.size());
    }
    BatchSampler batches(std::move(training_cells), options.batch, Random(context.seed, "batches"));
    PlateauCounter plateaus(options);
    const std::string step_name = std::format("training {}", network.name);
    Progress progress{step_name, 0, options.max_steps};
    const auto require_finite = [&](double loss) {
        if (!std::isfinite(loss)) {
            throw InputError(
                "{} failed at step {}, where the loss is no longer finite; check the data for "
                "extreme values, lower `training.rate`, or use the projector pca",
                step_name, progress.done + 1);
        }
        return loss;
    };
    while (progress.done < options.max_steps && plateaus.count() < 2) {
        // The rate also decays near `max_steps`, because the moving averages of batch normalization
        // lag behind rapidly changing weights.
        const bool is_decayed =
            plateaus.count() > 0 || progress.done >= options.max_steps - options.max_steps / 10;
        const double rate = options.rate * (is_decayed ? 0.2 : 1);
        const double loss =
            require_finite(network.train_step(batches.draw_batch(), progress.done, rate));
        if (progress.done == 0) {
            progress.loss = loss;
        }
        ++progress.done;
        if (progress.done % options.check_every == 0 || progress.done == options.max_steps) {
            progress.loss = require_finite(network.compute_loss(validation_cells));
            plateaus.record_loss(*progress.loss);
        }
        context.report(progress);
    }
    progress.total = progress.done;
    context.report(progress);
    context.note("{} trained for {}{}", network.name, format_count(progress.done, "step"),
                 plateaus.count() < 2 ? ", the maximum" : ", until its loss stopped decreasing");
    return progress.done;
}

} // namespace satl::detail::nn
