// Scores the default labeller on real tissues, and fits its weights. See docs/discovery.md.
//   satl_accuracy DATA score|modality|fit|annotator [CASES_PER_SCENARIO]
// `fit` refits the weights and prints them, then scores each tissue with a refit that omits it.
#include "annotator.hpp"
#include "tasks.hpp"
#include "weight_fit.hpp"

#include <satl/label/detail/discovery/classifier.hpp>

#include <exception>
#include <set>

namespace accuracy {
namespace {

/// Each step covers a quarter of the distance to the optimum, so these cover over 90%.
constexpr int step_count = 9;

Figures run_case(const Case& test, const TermVector& weights, std::uint64_t seed) {
    const Context context{.threads = 1, .seed = seed};
    const LabelProblem& problem = test.problem;
    const Populations populations = discovery::make_populations(
        problem, discovery::discover_populations(problem, {}, weights, context), context);
    const GeneProfile no_profile;
    const Predictor predictor{*populations.classifier, populations.groups, no_profile};
    return score_case(test, predictor.predict(problem.target, {}, context,
                                              remap_codes(problem.target_clusters,
                                                          populations.population_of_cluster)));
}

void score_cases(std::span<const Case> cases,
                 const std::map<std::string, TermVector>& weights_by_tissue) {
    std::vector<Figures> figures(cases.size());
    parallel_for({}, "", std::ssize(cases), [&](Index i) {
        const auto entry = weights_by_tissue.find(cases[i].task->tissue);
        figures[i] = run_case(
            cases[i],
            entry == weights_by_tissue.end() ? discovery::get_fitted_weights() : entry->second, i);
    });
    print_figures(cases, figures, [](const Case& test) { return test.task->name; });
    print_figures(cases, figures, [](const Case& test) { return test.scenario; });
}

/// One partition of the second round of each case.
std::vector<Example> collect_examples(std::span<const Case> cases) {
    std::vector<Example> examples;
    parallel_fold(
        {}, "", std::ssize(cases),
        [&](Index i) {
            return discovery::discover_populations(
                cases[i].problem, {.partitions = 3}, discovery::get_fitted_weights(),
                {.threads = 1, .seed = static_cast<std::uint64_t>(i)});
        },
        [&, next = cases.begin()](discovery::Discovery result) mutable {
            if (auto& partition = result.partitions.back(); partition.model.tree.leaf_count > 0) {
                examples.push_back(make_example(*next, result.inputs.sample, std::move(partition)));
            }
            ++next;
        });
    return examples;
}

void run_command(const std::filesystem::path& data_directory, std::string_view command,
                 Index case_count) {
    std::vector<Task> tasks =
        read_count_tasks(data_directory, command == "modality" ? "modality" : "species");
    if (command == "annotator") {
        score_annotator(tasks, case_count);
        return;
    }
    if (command != "modality") {
        tasks.append_range(read_feature_tasks(data_directory));
    }
    std::map<std::string, TermVector> weights_by_tissue;
    if (command == "fit") {
        const std::vector<Example> examples = collect_examples(draw_cases(tasks, case_count, 1));
        const TermVector weights =
            fit_weights(examples, "", discovery::get_fitted_weights(), step_count);
        for (Index term = 0; term < std::ssize(discovery::fitted_weights); ++term) {
            std::println("    {{\"{}\", {:.2f}}},", discovery::fitted_weights.at(term).name,
                         weights(term));
        }
        std::fflush(stdout);
        for (const Task& task : tasks) {
            if (!weights_by_tissue.contains(task.tissue)) {
                weights_by_tissue[task.tissue] =
                    fit_weights(examples, task.tissue, weights, step_count);
            }
        }
    }
    score_cases(draw_cases(tasks, case_count, 0), weights_by_tissue);
}

} // namespace
} // namespace accuracy

int main(int count, char** arguments) try {
    const std::set<std::string_view> commands{"score", "modality", "fit", "annotator"};
    if (count < 3 || !commands.contains(arguments[2])) {
        std::fputs("usage: satl_accuracy DATA score|modality|fit|annotator [CASES_PER_SCENARIO]\n",
                   stderr);
        return 2;
    }
    accuracy::run_command(arguments[1], arguments[2], count > 3 ? std::stoi(arguments[3]) : 6);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
