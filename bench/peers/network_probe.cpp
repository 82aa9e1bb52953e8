// satl's side of compare_networks.py and compare_projectors.py.

#include "../step_timing.hpp"

#include <satl/io/archive_file.hpp>
#include <satl/io/read_cells.hpp>
#include <satl/project/detail/networks/count_network.hpp>
#include <satl/project/detail/networks/topic_network.hpp>
#include <satl/project/detail/networks/training_data.hpp>

#include <exception>
#include <iostream>
#include <string>

namespace {

using namespace satl;
namespace nn = detail::nn;

/// Takes some steps, so that no parameter keeps its initial value, and then records one.
Archive record_step(const nn::Parameters& parameters,
                    const std::function<double(const nn::UpdateFunction&)>& train_step) {
    nn::Adam adam(parameters);
    for (int step = 0; step < 10; ++step) {
        train_step(adam.make_update(5e-3));
    }
    std::map<const nn::Parameter*, Matrix> gradients;
    for (const auto& [name, parameter] : parameters) {
        gradients[parameter].setZero(parameter->value.rows(), parameter->value.cols());
    }
    Archive archive;
    archive.put_number(
        "loss", train_step([&](nn::Parameter& parameter, Index first, const nn::Tensor& part) {
            gradients.at(&parameter).middleRows(first, part.rows()) = nn::to_matrix(part);
        }));
    for (const auto& [name, parameter] : parameters) {
        archive.put("weights/" + name, nn::to_matrix(parameter->value));
        archive.put("gradients/" + name, gradients.at(parameter));
    }
    return archive;
}

Archive record_first_batch(const ScEtm& model, const Dataset& data) {
    const nn::TopicTrainingData cells(data, model.expression, {});
    const nn::TopicShape shape{cells.encoder.expression.width(), model.hidden, model.topics,
                               model.embedding};
    nn::TopicNetwork network(shape, Random(0, "weights"));
    const nn::Batch batch =
        nn::make_batch(cells.proportions, make_index_range(model.training.batch));
    const auto noise = nn::TopicNoise::draw(model.training.batch, shape, Random(0, "noise"));
    // The default weight would hide a wrong KL term in the rounding.
    constexpr float kl_weight = 0.01F;
    Archive archive = record_step(network.parameters(), [&](const nn::UpdateFunction& update) {
        return network.train_step(batch, noise, kl_weight, update, {});
    });
    archive.put("given/dropout", nn::to_matrix(noise.dropout));
    archive.put("given/normal", nn::to_matrix(noise.normal));
    archive.put_number("given/kl_weight", kl_weight);
    archive.put("genes", cells.encoder.expression.get_selected_genes().names);
    return archive;
}

Archive record_first_batch(const Dca& model, const Dataset& data) {
    const nn::CountTrainingData cells(data, model.expression, {});
    nn::CountNetwork network({cells.encoder.expression.width(), model.hidden, model.bottleneck,
                              model.noise == DcaNoise::zinb},
                             Random(0, "weights"));
    const nn::CountBatch batch = cells.gather_batch(make_index_range(model.training.batch));
    Archive archive = record_step(network.parameters(), [&](const nn::UpdateFunction& update) {
        return network.train_step(batch, update, {});
    });
    archive.put("genes", cells.encoder.expression.get_selected_genes().names);
    return archive;
}

template <bench::Network P> void run_probe(P model, const Names& arguments) {
    const Dataset data = read_cells(std::filesystem::path(arguments[1])).data;
    if (arguments[0] == "features") {
        const Context context{.seed = std::stoul(arguments[3])};
        Archive archive;
        archive.put("features", model.fit(data, context).transform(data, context));
        write_archive(arguments[4], archive);
        return;
    }
    model.expression.variable_genes = std::stol(arguments[3]);
    model.training.batch = std::min<Index>(std::stol(arguments[4]), data.cell_count());
    if (arguments[0] == "gradients") {
        write_archive(arguments.at(5), record_first_batch(model, data));
        return;
    }
    for (const double seconds : bench::measure_step_seconds(model, data, std::stol(arguments.at(6)),
                                                            std::stoi(arguments[5]))) {
        std::cout << seconds << '\n';
    }
}

} // namespace

int main(int argc, char** argv) {
    const Names arguments(argv + 1, argv + argc);
    if (arguments.size() < 5) {
        std::cerr << "usage: satl_network_probe features COUNTS MODEL SEED OUT.h5\n"
                     "       satl_network_probe gradients COUNTS MODEL GENES BATCH OUT.h5\n"
                     "       satl_network_probe time COUNTS MODEL GENES BATCH THREADS STEPS\n"
                     "MODEL is scetm, zinb or nb.\n";
        return 2;
    }
    try {
        if (arguments[2] == "scetm") {
            run_probe(ScEtm{}, arguments);
        } else {
            run_probe(Dca{.noise = arguments[2] == "nb" ? DcaNoise::nb : DcaNoise::zinb},
                      arguments);
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
