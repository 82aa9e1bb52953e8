#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/io/name_index.hpp>

namespace satl::name_index_test {

TEST_CASE("the index of names agrees with a linear search") {
    Random random(0, "names");
    Names names;
    for (Index i = 0; i < 300; ++i) {
        names.push_back(std::format("cell{}", random.uniform_index(200)));
    }
    const detail::NameIndex index(names);
    for (Index i = 0; i < 200; ++i) {
        const std::string name = std::format("cell{}", i);
        const Indices expected = indices_where(300, [&](Index k) { return names[k] == name; });
        CHECK(index.find_indices(name) == expected);
        CHECK(index.contains(name) == !expected.empty());
    }
    CHECK(index.find_duplicates() == indices_where(300, [&](Index k) {
              return std::count(names.begin(), names.begin() + k, names[k]) > 0;
          }));
}

TEST_CASE("an empty name is not a key") {
    const Names names{"", "a"};
    CHECK(detail::NameIndex(names).find_indices("").empty());
    CHECK(!detail::NameIndex(Names{}).contains("a"));
}

} // namespace satl::name_index_test
