#include "support/test.hpp"

#include <satl/align/cdspp.hpp>
#include <satl/core/random.hpp>
#include <satl/label/two_step.hpp>

namespace satl::cdspp_labeler_test {

struct ConstantLabeler {
    Populations populations;

    [[nodiscard]] Populations label(const LabelProblem& /*problem*/,
                                    const Context& /*context*/) const {
        return populations;
    }
};

TEST_CASE("Cdspp fits on the pseudo-labels of its labeller") {
    Random random(1, "cdspp labeler");
    Matrix source = 0.1 * random.normal(60, 4);
    Codes labels;
    Codes partial_labels;
    for (Code row = 0; row < 60; ++row) {
        source(row, row % 4) += 1;
        labels.push_back(row % 4);
        partial_labels.push_back(row % 4 == 3 ? no_code : row % 4);
    }
    const Matrix target = multiply(source, random.normal(4, 7));
    const auto fit = [&](const auto& labeler) {
        return Cdspp{.labeler = labeler}.fit(source, labels, target, partial_labels);
    };

    Populations populations = populations_by_type(labels, 4);
    CHECK(fit(ConstantLabeler{populations}).alignment.centres ==
          Cdspp{}.fit(source, labels, target, labels).alignment.centres);

    const CdsppModel two_step = fit(TwoStep{});
    CHECK(two_step.alignment.centres.cols() == 4);
    CHECK(std::ranges::equal(two_step.predict(target), labels));

    populations.membership[3] = 9;
    CHECK_ERROR(fit(ConstantLabeler{populations}),
                "membership must be in [0, 4) or no_code, got 9");
    populations.alignment = two_step.alignment;
    populations.alignment->centres.resize(2, 4);
    CHECK_ERROR(fit(ConstantLabeler{populations}), "alignment.centres must be 4 x 4, got 2 x 4");
}

} // namespace satl::cdspp_labeler_test
