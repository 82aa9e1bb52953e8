// A PseudoLabeler of one's own.
#include <satl/evaluate/simulate.hpp>
#include <satl/label/training.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/metrics/scores.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <iostream>

/// A cell takes the type of the most similar labelled cell. If none is similar, it takes the
/// first source type that the target has no label for.
struct NearestOrUnseen {
    double min_cosine = 0.6;

    [[nodiscard]] satl::Populations label(const satl::LabelProblem& problem,
                                          const satl::Context& /*context*/) const {
        const satl::Codes& given = problem.target_types;
        const satl::Indices labelled = satl::indices_where(
            std::ssize(given), [&](satl::Index i) { return given[i] != satl::no_code; });
        const satl::Matrix references = satl::take_rows(problem.target, labelled);
        satl::Code unseen = 0;
        while (unseen + 1 < problem.source_type_count && std::ranges::count(given, unseen) > 0) {
            ++unseen;
        }
        satl::Codes types = given;
        for (satl::Index cell = 0; cell < std::ssize(types); ++cell) {
            if (given[cell] == satl::no_code) {
                satl::Index nearest = 0;
                const double cosine =
                    (references * problem.target.row(cell).transpose()).maxCoeff(&nearest);
                types[cell] = cosine >= min_cosine ? given[labelled[nearest]] : unseen;
            }
        }
        return satl::populations_by_type(types, problem.type_count);
    }
};

int main() {
    const auto tissue = satl::Tissue::random(6);
    const auto mouse = satl::simulate(tissue, {.species = "mouse"});
    const auto human = satl::simulate(tissue, {.species = "human"});
    const auto some_labels = satl::masked(human.labels, {"type_3"});

    const satl::Pipeline pipeline{satl::Pca{}, satl::Pca{}, NearestOrUnseen{}};
    const auto result = pipeline.fit(mouse.data, mouse.labels, human.data, some_labels);

    std::cout << "recall of type_3: " << satl::recalls(human.labels, result.labels)["type_3"]
              << '\n';
}
