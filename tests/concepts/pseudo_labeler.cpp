// Missing member: label
#include <satl/pipeline/pipeline.hpp>

struct CustomLabeler {
#ifdef HAS_MEMBER
    [[nodiscard]] satl::Populations label(const satl::LabelProblem& problem,
                                          const satl::Context& context) const;
#endif
};

int main() { const satl::Pipeline pipeline{satl::Pca{}, satl::Pca{}, CustomLabeler{}}; }
