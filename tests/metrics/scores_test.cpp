#include "support/test.hpp"

#include <satl/metrics/masking.hpp>
#include <satl/metrics/scores.hpp>

namespace satl::scores_test {

TEST_CASE("S, U and H of a worked example") {
    const Labels truth{"a", "a", "b", "b", "b", "b", "c", "c", "c", "c"};
    const Labels predicted{"a", "a", "b", "b", "a", "c", "c", "a", "a", "unknown"};
    const Scores actual = scores(truth, predicted, Names{"c"});
    CHECK(actual.seen == 0.75);
    CHECK(actual.unseen == 0.25);
    CHECK(actual.h == 0.375);
    CHECK(balanced_accuracy(truth, predicted) == doctest::Approx(1.75 / 3));
    CHECK_ERROR(recalls(truth, Labels{"a"}), "10 true labels but 1");
}

TEST_CASE("H is 0 when no prediction is correct, and S when nothing is masked") {
    CHECK(scores(Codes{0, 1}, Codes{1, 0}, Codes{1}).h == 0);
    CHECK(scores(Codes{0, 1}, Codes{0, 0}, Codes{}).h == 0.5);
}

TEST_CASE("labels may be Eigen vectors, of either signedness") {
    const Eigen::VectorXi truth = Eigen::Vector4i(0, 0, 1, 1);
    CHECK(balanced_accuracy(truth, std::vector<unsigned>{0, 1, 1, 1}) == 0.75);
    CHECK(scores(Codes{0, 1, 1, 1}, truth, Eigen::VectorXi::Zero(1).eval()).unseen == 1);
}

TEST_CASE("masking takes every pair once, or a sample of them") {
    CHECK(masked({"a", "b", "c", "a"}, {"a"}) == Labels{"", "b", "c", ""});
    CHECK(sample_combinations({4, 5, 6}, 2, 100) == std::vector<Indices>{{4, 5}, {4, 6}, {5, 6}});
    CHECK(sample_combinations(make_index_range(11), 2, 100).size() == 55);
    CHECK(sample_combinations(make_index_range(200), 50, 7).size() == 7);
    CHECK(sample_combinations({4, 5}, 0, 100) == std::vector<Indices>{{}});
}

TEST_CASE("a stratified split tests a fifth of each type, and at least one cell") {
    Codes types(50, 0);
    types.insert(types.end(), {1, 1, no_code});
    const std::vector<bool> test = select_test_cells(types, 2, 0.2);
    CHECK(std::count(test.begin(), test.begin() + 50, true) == 10);
    CHECK(test[50] != test[51]);
    CHECK_FALSE(test[52]);
}

} // namespace satl::scores_test
