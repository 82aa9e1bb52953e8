#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>

#include <algorithm>

namespace satl::indices_test {

TEST_CASE("argsort_by gives the start of a stable sort, for any max_count") {
    Random random(0, "argsort");
    for (const Index size : {0, 1, 7, 300}) {
        const Indices indices = random.shuffle(make_index_range(size));
        Indices keys(size);
        std::ranges::generate(keys, [&] { return random.uniform_index(40); });
        const auto get_key = [&](Index index) { return keys[index]; };
        Indices sorted = indices;
        std::ranges::stable_sort(sorted, {}, get_key);
        for (const Index max_count : {0, 1, 2, 20, 75, 299, 1000}) {
            CHECK(argsort_by(indices, get_key, max_count) ==
                  Indices(sorted.begin(), sorted.begin() + std::min(size, max_count)));
        }
    }
}

} // namespace satl::indices_test
