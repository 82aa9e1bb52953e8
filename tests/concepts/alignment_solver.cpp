// Missing member: solve
#include <satl/pipeline/pipeline.hpp>

struct CustomSolver {
#ifdef HAS_MEMBER
    [[nodiscard]] satl::Projections solve(const satl::ClassMoments& source,
                                          const satl::ClassMoments& target, double alpha) const;
#endif
};

int main() {
    const satl::Pipeline pipeline{satl::Pca{}, satl::Pca{}, satl::DiscoverAndMatch{},
                                  CustomSolver{}};
}
