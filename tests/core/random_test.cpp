#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/core/sampling.hpp>

#include <algorithm>
#include <set>

using namespace satl;

TEST_CASE("a stream depends on its seed, purpose and index alone") {
    CHECK(Random(1, "a", 2).next() == Random(1, "a", 2).next());
    CHECK(std::set{Random(1, "a", 2).next(), Random(2, "a", 2).next(), Random(1, "b", 2).next(),
                   Random(1, "a", 3).next()}
              .size() == 4);
}

TEST_CASE("normal draws have mean 0 and variance 1") {
    const Matrix draws = Random(0, "normal").normal(200, 200);
    CHECK(std::abs(draws.mean()) < 0.02);
    CHECK(draws.array().square().mean() == doctest::Approx(1).epsilon(0.02));
}

TEST_CASE("sampling draws each item at most once") {
    Indices drawn = Random(0, "sample").sample(make_index_range(50), 99);
    CHECK(drawn != make_index_range(50));
    std::ranges::sort(drawn);
    CHECK(drawn == make_index_range(50));
}

TEST_CASE("a systematic sample has distinct items from every interval") {
    for (const Index count : {2, 100, 333, 999, 1000, 5000}) {
        const Indices sample =
            draw_systematic_sample(make_index_range(1000), count, Random(1, "spread"));
        REQUIRE(std::ssize(sample) == std::min<Index>(count, 1000));
        CHECK(sample.back() < 1000);
        for (std::size_t i = 1; i < sample.size(); ++i) {
            CHECK(sample[i] > sample[i - 1]);
            CHECK(sample[i] - sample[i - 1] <= 1 + 16'000 / count);
        }
    }
}
