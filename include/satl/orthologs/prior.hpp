#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/label/populations.hpp>
#include <satl/label/problem.hpp>
#include <satl/orthologs/pairs.hpp>
#include <satl/orthologs/record.hpp>
#include <satl/orthologs/use.hpp>

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace satl {

/// All that the pipeline knows of homologs, for one LabelProblem.
struct OrthologPrior {
    MatchEvidence evidence{}; ///< Empty if the pairs agree no better than chance.
    OrthologUse use{};
    /// For a labeller that needs anchors: labels the rows that DiscoverAndMatch names with
    /// confidence.
    std::vector<InferredAnchor> (*add_anchors)(LabelProblem&, const Context&) = nullptr;
    /// Takes each target row's index into `populations`, or `no_code`. Empty if `evidence` is.
    std::function<HomologyRecord(const Codes& membership, std::span<const Population> populations)>
        make_record{};
};

/// The problem needs the counts of both species. Its target labels are not read.
[[nodiscard]] OrthologPrior make_ortholog_prior(const Orthologs& orthologs,
                                                const LabelProblem& problem,
                                                const Context& context = {});

/// Optional Orthologs together with the function that applies them, so that a program that never
/// assigns any generates no code for them.
class OrthologOption {
public:
    OrthologOption() = default;
    // NOLINTBEGIN(google-explicit-constructor)
    OrthologOption(std::nullopt_t /*none*/) {}
    OrthologOption(Orthologs orthologs) : OrthologOption(std::optional(std::move(orthologs))) {}
    OrthologOption(std::optional<Orthologs> orthologs)
        : orthologs_(std::move(orthologs)), make_prior_(make_ortholog_prior) {}
    // NOLINTEND(google-explicit-constructor)

    [[nodiscard]] bool has_value() const { return orthologs_.has_value(); }
    explicit operator bool() const { return has_value(); }
    void reset() { orthologs_.reset(); }

    // NOLINTBEGIN(bugprone-unchecked-optional-access): these throw std::bad_optional_access.
    [[nodiscard]] auto& value(this auto& self) { return self.orthologs_.value(); }
    [[nodiscard]] auto& operator*(this auto& self) { return self.orthologs_.value(); }
    [[nodiscard]] auto* operator->(this auto& self) { return &self.orthologs_.value(); }
    // NOLINTEND(bugprone-unchecked-optional-access)

    [[nodiscard]] std::optional<OrthologPrior> make_prior(const LabelProblem& problem,
                                                          const Context& context = {}) const {
        return orthologs_ ? std::optional(make_prior_(*orthologs_, problem, context))
                          : std::nullopt;
    }

private:
    std::optional<Orthologs> orthologs_;
    decltype(&make_ortholog_prior) make_prior_ = nullptr;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/orthologs/prior.ipp>
#endif
