#include <satl/label/cell_classifier.hpp>

namespace satl {

SATL_INLINE CellClassifier::Assignment CellClassifier::assign(const MatrixView& unit_features,
                                                              Code population_count) const {
    const Matrix similarity = multiply_by_transpose(space(unit_features), centres);
    Assignment result{Codes(similarity.rows()), Matrix::Zero(similarity.rows(), population_count)};
    for (Index cell = 0; cell < similarity.rows(); ++cell) {
        Index nearest = 0;
        const double best = similarity.row(cell).maxCoeff(&nearest);
        const double top = std::max(best, min_similarity);
        auto odds = result.membership.row(cell);
        for (Index centre = 0; centre < centres.rows(); ++centre) {
            double& entry = odds(population_of_centre[centre]);
            entry = std::max(entry, std::exp(sharpness * (similarity(cell, centre) - top)));
        }
        odds /= odds.sum() + std::exp(sharpness * (min_similarity - top));
        result.population[cell] = best < top ? no_code : population_of_centre[nearest];
    }
    return result;
}

SATL_INLINE Archive CellClassifier::save() const {
    Archive archive;
    archive.put("axes", space.axes);
    archive.put("origin", Matrix(space.origin));
    archive.put("centres", centres);
    archive.put("population_of_centre",
                Integers(population_of_centre.begin(), population_of_centre.end()));
    archive.put_number("sharpness", sharpness);
    archive.put_number("min_similarity", min_similarity);
    return archive;
}

SATL_INLINE CellClassifier CellClassifier::load(const Archive& archive) {
    const Matrix& axes = archive.matrix("axes");
    const auto& population_codes = archive.get<Integers>("population_of_centre");
    archive.require(!population_codes.empty(), "population_of_centre");
    return {.space = {axes, archive.matrix("origin", 1, axes.cols())},
            .centres = archive.matrix("centres", std::ssize(population_codes), axes.cols()),
            .population_of_centre = Codes(population_codes.begin(), population_codes.end()),
            .sharpness = archive.number("sharpness"),
            .min_similarity = archive.number("min_similarity")};
}

} // namespace satl
