#include <satl/io/result_matrices.hpp>

#include <satl/core/parallel.hpp>
#include <satl/numeric/detail/kernels.hpp>

#include <algorithm>
#include <format>
#include <memory>
#include <utility>

namespace satl {

SATL_INLINE ResultMatrices make_result_matrices(const Model& model, const Prediction& prediction) {
    const SphereMap& common = model.alignment.target;
    Names axes;
    for (Index axis = 1; axis <= common.axes.cols(); ++axis) {
        axes.push_back(std::format("axis_{}", axis));
    }
    const auto compute_points = [&](RowRange range) {
        return common.map_nonzero_rows(prediction.features.middleRows(range.first, range.count));
    };
    const auto compute_probabilities = [&](RowRange range) {
        return model.compute_probability_rows(prediction, range);
    };
    return {{"X_satl", {std::move(axes), compute_points}},
            {"satl_probabilities", {model.types, compute_probabilities}}};
}

SATL_INLINE ResultMatrices extract_result_matrices(const Model& model, Prediction& prediction,
                                                   const Context& context) {

    ResultMatrices matrices = make_result_matrices(model, prediction);
    Matrix& features = prediction.features;
    if (model.alignment.target.axes.cols() + std::ssize(model.types) > 2 * features.cols()) {
        return matrices;
    }
    std::map<std::string, std::shared_ptr<detail::FloatMatrix>> values;
    for (const auto& [name, matrix] : matrices) {
        values[name] =
            std::make_shared<detail::FloatMatrix>(features.rows(), std::ssize(matrix.columns));
    }
    // From the last batch to the first, so that the features shrink while the values grow.
    const Blocks batches{features.rows(), 65'536};
    for (Index index = batches.count() - 1; index >= 0; --index) {
        const RowRange batch = batches[index];
        parallel_for(context, "computing probabilities", Blocks{batch.count}, [&](RowRange range) {
            range.first += batch.first;
            for (const auto& [name, matrix] : matrices) {
                values.at(name)->middleRows(range.first, range.count) =
                    matrix.compute_rows(range).cast<float>();
            }
        });
        features.conservativeResize(batch.first, Eigen::NoChange);
    }
    for (auto& [name, matrix] : matrices) {
        matrix.compute_rows = [rows = values.at(name)](RowRange range) -> Matrix {
            return rows->middleRows(range.first, range.count).cast<double>();
        };
    }
    return matrices;
}

} // namespace satl
