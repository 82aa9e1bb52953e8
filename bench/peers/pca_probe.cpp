// From a file to 50 principal components through the library, for main_job.py to time.
#include <satl/io/read_cells.hpp>
#include <satl/pipeline/feature_space.hpp>
#include <satl/project/pca.hpp>

#include <iostream>

int main(int argc, char** argv) try {
    for (const char* const path : std::span(argv, argc).subspan(1)) {
        const auto fitted = satl::extract_features(satl::read_cells(path).data, satl::Pca{});
        std::cout << fitted.features.rows.rows() << " x " << fitted.features.rows.cols() << '\n';
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
