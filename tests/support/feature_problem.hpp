#pragma once

#include <satl/core/random.hpp>
#include <satl/label/problem.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/sphere.hpp>

#include <utility>

namespace satl::test {

/// Two species with the same types, each seen through a random linear map of its own.
struct FeatureProblem : LabelProblem {
    Codes truth{};

    /// `centres` has one row per type. Every second target cell is labelled.
    FeatureProblem(const Matrix& centres, const Indices& source_sizes,
                   const Indices& target_sizes) {
        source = draw_features(centres, source_sizes, source_types, Random(0, "source"));
        target = draw_features(centres, target_sizes, truth, Random(0, "target"));
        source_type_count = static_cast<Code>(source_sizes.size());
        type_count = source_type_count;
        for (std::size_t cell = 0; cell < truth.size(); ++cell) {
            target_types.push_back(cell % 2 == 0 && truth[cell] < type_count ? truth[cell]
                                                                             : no_code);
        }
    }

    void hide_type(Code type) { std::ranges::replace(target_types, type, no_code); }

    /// Types that branch from each other, some closely and some far.
    [[nodiscard]] static Matrix make_related_centres(Index count) {
        Random random(0, "family");
        Matrix centres = Matrix::Zero(count, 24);
        for (Index type = 1; type < count; ++type) {
            centres.row(type) = centres.row(random.uniform_index(type)) +
                                (1 + random.uniform()) * random.normal(1, 24);
        }
        return centres.rowwise() - RowVector(centres.colwise().mean());
    }

private:
    static Matrix draw_features(const Matrix& centres, const Indices& sizes, Codes& types,
                                Random random) {
        for (Code type = 0; type < std::ssize(sizes); ++type) {
            types.insert(types.end(), sizes[type], type);
        }
        const Matrix map = random.normal(centres.cols(), 50);
        Matrix states = 0.5 * random.normal(std::ssize(types), centres.cols());
        for (Index cell = 0; cell < states.rows(); ++cell) {
            states.row(cell) += centres.row(types[cell]);
        }
        return normalize_rows(multiply(states, map) + random.normal(states.rows(), 50));
    }
};

} // namespace satl::test
