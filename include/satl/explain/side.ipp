#include <satl/explain/side.hpp>

#include <numeric>

namespace satl {

SATL_INLINE std::array<Side, 2> get_sides(const Model& model) {
    Codes source_types(model.source_type_count);
    std::ranges::iota(source_types, 0);
    Codes target_types;
    for (const Population& population : model.populations) {
        target_types.push_back(population.type);
    }
    return {Side{"source", model.source, model.alignment.source, source_types, false},
            Side{"target", model.target, model.alignment.target, target_types, true}};
}

} // namespace satl
