#pragma once

#include "scores.hpp"

#include <satl/core/parallel.hpp>
#include <satl/diagnostics/next_labels.hpp>
#include <satl/label/discover_and_match.hpp>
#include <satl/label/fit_labels.hpp>

#include <array>
#include <cmath>
#include <print>
#include <span>
#include <string_view>

// Simulates a user who starts from three labelled types and answers rows of next_labels.csv.
namespace accuracy {

/// The outcome of one run of the labeller.
struct AnnotationRound {
    double accuracy = 0; ///< Balanced, over the shared types' cells that had no label at the start.
    std::vector<NextLabel> questions{};
    Codes population_of_row{};
};

/// `given` has one code per target row, in the task's numbering.
inline AnnotationRound run_annotation_round(const Case& start, const Codes& given,
                                            const Context& context) {
    const Task& task = *start.task;
    LabelProblem problem = task.problem;
    problem.target_types = given;
    const Codes old_codes = remove_unused_types(problem);
    const LabelFit fit = fit_labels(problem, DiscoverAndMatch{},
                                    {.fits_alignment = false, .profiles_genes = false}, context);
    TypePrediction prediction = fit.get_predictor().predict(problem.target, {}, context);

    const Names names =
        gather(task.inputs->types.names, Indices(old_codes.begin(), old_codes.end()));
    Labels labels(given.size());
    std::vector<Mean> recalls(task.problem.type_count);
    for (std::size_t row = 0; row < given.size(); ++row) {
        if (given[row] != no_code) {
            labels[row] = names[problem.target_types[row]];
            prediction.status[row] = Status::given;
        }
        if (const Code type = start.true_types[row]; type != no_code) {
            recalls[type].add(prediction.predicted_types[row] == start.expected[type] ? 1 : 0);
        }
    }
    Mean accuracy;
    for (Code type = 0; type < problem.source_type_count; ++type) {
        accuracy.add(start.is_scored[type] ? recalls[type].get() : std::nan(""));
    }
    const Matrix features = problem.target;
    AnnotationRound round{accuracy.get(),
                          rank_next_labels({fit.get_predictor(), names, problem.source_type_count,
                                            prediction, labels, features})};
    round.population_of_row = std::move(prediction.population);
    return round;
}

/// Gives the typical cells of `question` the most frequent true type of its population.
inline void answer_question(const Task& task, const AnnotationRound& round,
                            const NextLabel& question, Codes& given) {
    const Indices rows = indices_where(std::ssize(given), [&](Index row) {
        return round.population_of_row[row] == question.population && given[row] == no_code;
    });
    const auto members =
        group_indices(gather(task.problem.target_types, rows), task.problem.type_count);
    const auto majority = std::ranges::max_element(members, {}, &Indices::size);
    for (const Index row : question.typical_cells) {
        given[row] = static_cast<Code>(majority - members.begin());
    }
}

/// The accuracy at the start, after the top questions, and after as many random ones.
using AnnotationFigures = std::array<double, 3>;

inline AnnotationFigures simulate_annotator(const Case& start, std::uint64_t seed) {
    const Context context{.threads = 1, .seed = seed};
    const Codes& initial_labels = start.problem.target_types;
    const auto unlabelled_type_count =
        std::ranges::count(start.is_scored, true) -
        std::ssize(find_shared_types(initial_labels, start.problem.type_count));
    const Index question_count = std::lround(static_cast<double>(unlabelled_type_count) / 3);
    const AnnotationRound first_round = run_annotation_round(start, initial_labels, context);
    const auto answer_questions = [&](bool is_random_order) {
        Random random(seed, "question order");
        Codes given = initial_labels;
        AnnotationRound round = first_round;
        for (Index i = 0; i < question_count && !round.questions.empty(); ++i) {
            const Index rank =
                is_random_order ? random.uniform_index(std::ssize(round.questions)) : 0;
            answer_question(*start.task, round, round.questions[rank], given);
            round = run_annotation_round(start, given, context);
        }
        return round.accuracy;
    };
    return {first_round.accuracy, answer_questions(false), answer_questions(true)};
}

inline void score_annotator(std::span<const Task> tasks, Index case_count) {
    std::vector<Case> cases;
    for (const Task& task : tasks) {
        Random random(0, task.name + "three");
        for (Index i = 0; i < case_count; ++i) {
            cases.push_back(draw_count_case(task, "three", random));
        }
    }
    std::vector<AnnotationFigures> figures(cases.size());
    parallel_for({}, "", std::ssize(cases),
                 [&](Index i) { figures[i] = simulate_annotator(cases[i], i); });

    const auto print_means = [](std::string_view name, std::span<const AnnotationFigures> rows) {
        std::array<Mean, 3> means;
        for (const AnnotationFigures& row : rows) {
            for (std::size_t i = 0; i < means.size(); ++i) {
                means.at(i).add(row.at(i));
            }
        }
        const auto [before, ranked, random] = means;
        std::println("{:24}{:10.3f}{:10.3f}{:10.3f}", name, before.get(), ranked.get(),
                     random.get());
        return (ranked.get() - before.get()) / (random.get() - before.get());
    };
    std::println("{:24}{:>10}{:>10}{:>10}", "", "before", "ranked", "random");
    for (Index task = 0; task < std::ssize(tasks); ++task) {
        print_means(tasks[task].name, std::span(figures).subspan(task * case_count, case_count));
    }
    std::println("gain, ranked / random: {:.2f}", print_means("mean", figures));
}

} // namespace accuracy
