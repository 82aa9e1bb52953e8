#include <satl/numeric/eigensolver.hpp>

#include <cmath>

int main() {
    const Eigen::MatrixXd matrix{{2, 1}, {1, 2}};
    return std::abs(satl::compute_top_eigenpairs(matrix, 1).values(0) - 3) < 1e-9 ? 0 : 1;
}
