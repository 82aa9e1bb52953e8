// Missing member: fit
#include <satl/pipeline/pipeline.hpp>

struct CustomProjector {
#ifdef HAS_MEMBER
    [[nodiscard]] CustomProjector fit(const satl::Dataset& data,
                                      const satl::Context& context) const;
#endif
    [[nodiscard]] satl::Matrix transform(const satl::Dataset& data,
                                         const satl::Context& context) const;
};

int main() { const satl::Pipeline pipeline{CustomProjector{}}; }
