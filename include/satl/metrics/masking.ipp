#include <satl/metrics/masking.hpp>

namespace satl {

SATL_INLINE Labels masked(Labels labels, const Names& masked_types) {
    for (const std::string& type : masked_types) {
        std::ranges::replace(labels, type, std::string());
    }
    return labels;
}

SATL_INLINE std::vector<Indices> sample_combinations(const Indices& items, Index size,
                                                     Index max_count, std::uint64_t seed) {
    const Index count = std::ssize(items);
    double combination_count = 1;
    for (Index i = 0; i < size; ++i) {
        combination_count =
            combination_count * static_cast<double>(count - i) / static_cast<double>(i + 1);
    }
    // Rejection sampling of all combinations is only a logarithmic factor slower than enumeration.
    std::set<Indices> combinations;
    Random random(seed, "combinations");
    while (static_cast<double>(combinations.size()) <
           std::min(std::round(combination_count), static_cast<double>(max_count))) {
        Indices combination = random.sample(items, size);
        std::sort(combination.begin(), combination.end());
        combinations.insert(combination);
    }
    return {combinations.begin(), combinations.end()};
}

SATL_INLINE std::vector<bool> select_test_cells(const Codes& types, Code type_count,
                                                double fraction, std::uint64_t seed) {
    std::vector<bool> is_test_cell(types.size());
    Index type = 0;
    for (const Indices& cells : group_indices(types, type_count)) {
        const Index size = std::ssize(cells);
        const Index count = std::clamp<Index>(std::lround(fraction * static_cast<double>(size)), 1,
                                              std::max<Index>(1, size - 1));
        for (const Index cell : Random(seed, "test cells", type++).sample(cells, count)) {
            is_test_cell[cell] = true;
        }
    }
    return is_test_cell;
}

} // namespace satl
