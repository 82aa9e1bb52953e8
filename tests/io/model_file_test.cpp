#include "io/support/temporary_directory.hpp"
#include "support/pair.hpp"
#include "support/test.hpp"

#include <satl/io/model_file.hpp>
#include <satl/pipeline/pipeline.hpp>

namespace satl::model_file_test {

/// A user's projector that opts in to being saved.
struct ScalingProjector {
    static constexpr std::string_view tag = "scaled";
    static constexpr int version = 1;
    double factor = 2;

    [[nodiscard]] ScalingProjector fit(const Dataset& /*data*/, const Context& /*context*/) const {
        return *this;
    }
    [[nodiscard]] Matrix transform(const Dataset& data, const Context& /*context*/) const {
        return factor * to_dense(data);
    }
    [[nodiscard]] Archive save() const {
        Archive archive;
        archive.put_number("factor", factor);
        return archive;
    }
    [[nodiscard]] static ScalingProjector load(const Archive& archive) {
        return {archive.number("factor")};
    }
};

const test::Pair& get_species_pair() {
    static const test::Pair pair;
    return pair;
}

const Result& get_result() {
    static const Result result =
        Pipeline{Seurat{8}, Pca{10}}.fit(get_species_pair().mouse, get_species_pair().human);
    return result;
}

TEST_CASE("a saved model loads completely, and predicts the same") {
    const test::TemporaryDirectory directory;
    save_model(get_result().model, directory / "new/model.h5");
    const Model model = load_model(directory / "new/model.h5");
    CHECK(to_archive(model).entries() == to_archive(get_result().model).entries());
    CHECK(model.predict(get_species_pair().human.data).labels == get_result().predicted);
}

TEST_CASE("a user's projector is saved, and needed to open the model") {
    const Matrix cells{{1, 0}, {0, 1}, {0, 2}};
    const Archive archive = to_archive(
        Pipeline{ScalingProjector{-3}}.fit(cells, {"a", "b", "b"}, cells, {"a", "b", ""}).model);
    CHECK(model_from<ScalingProjector>(archive).predict(cells).labels == Labels{"a", "b", "b"});
    CHECK_ERROR(model_from(archive), "projector 'scaled'");
}

TEST_CASE("a model of a newer release, or another kind of file, is refused") {
    Archive archive = to_archive(get_result().model);
    archive.put_integer("target/projector/version", 99);
    CHECK_ERROR(model_from(archive), "newer release");
    archive.put_integer("format_version", model_format_version + 1);
    CHECK_ERROR(model_from(archive), "upgrade satl");
    CHECK_ERROR(model_from(Archive{}), "not a satl model");
}

TEST_CASE("a model with any entry resized or out of range is refused, or still predicts") {
    const Archive original = to_archive(get_result().model);
    const Dataset cells = get_species_pair().human.data.select_cells(make_index_range(20));
    Index refused_count = 0;
    for (const auto& [name, entry] : original.entries()) {
        for (const bool resize : {true, false}) {
            Archive damaged = original;
            if (const auto* matrix = std::get_if<Matrix>(&entry)) {
                damaged.put(name, Matrix(Matrix::Ones(matrix->rows() + (resize ? 1 : 0),
                                                      matrix->cols() + (resize ? 0 : 1))));
            } else if (const auto* numbers = std::get_if<Integers>(&entry)) {
                damaged.put(name, resize ? Integers{} : Integers(numbers->size(), 1'000'000));
            } else {
                damaged.put(name, resize ? Names{} : Names{"x", "y"});
            }
            try {
                CHECK(model_from(damaged).predict(cells).size() == 20);
            } catch (const InputError&) {
                ++refused_count;
            }
        }
    }
    CHECK(refused_count > std::ssize(original.entries()));
}

} // namespace satl::model_file_test
