#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/numeric/eigensolver.hpp>
#include <satl/numeric/products.hpp>
#include <satl/orthologs/homology_evidence.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <vector>

namespace satl::homology_evidence_test {

constexpr Index cells_per_type = 40;
constexpr Index markers_per_type = 12;

/// Gene i is the homolog of gene i in every species. Type t has the markers [12 t, 12 t + 12).
struct SimulatedSpecies {
    Matrix counts;
    Names genes;
    Codes types;                   ///< Indices into `type_ids`.
    std::vector<Indices> clusters; ///< The two halves of each type.
    std::vector<Indices> unions;   ///< Per type, its two clusters.

    SimulatedSpecies(const std::string& name, const Indices& type_ids, Index gene_count = 400,
                     std::uint64_t baseline_seed = 0)
        : counts(std::ssize(type_ids) * cells_per_type, gene_count), clusters(2 * type_ids.size()) {
        Random random(0, name);
        const Matrix baseline = Random(baseline_seed, "baseline").normal(1, gene_count) +
                                0.3 * random.normal(1, gene_count);
        for (Index cell = 0; cell < counts.rows(); ++cell) {
            const Index type = cell / cells_per_type;
            for (Index gene = 0; gene < gene_count; ++gene) {
                const double effect = gene / markers_per_type == type_ids[type] ? 2 : 0;
                counts(cell, gene) =
                    std::floor(4 * std::exp(0.6 * baseline(gene) + effect + 0.6 * random.normal()));
            }
            types.push_back(static_cast<Code>(type));
            clusters[2 * type + cell % 2].push_back(cell);
        }
        for (Index gene = 0; gene < gene_count; ++gene) {
            genes.push_back(std::format("{}{:03}", name, gene));
        }
        for (Index type = 0; type < std::ssize(type_ids); ++type) {
            unions.push_back({2 * type, 2 * type + 1});
        }
    }

    [[nodiscard]] Dataset to_dataset() const {
        return {counts, {.genes = genes, .kind = ValueKind::counts}};
    }
    [[nodiscard]] Code type_count() const { return static_cast<Code>(unions.size()); }
};

/// Types 0 to 3 are shared; the source also has 4 and 5, and the target has 6.
struct Fixture {
    SimulatedSpecies source{"a", {0, 1, 2, 3, 4, 5}};
    SimulatedSpecies target{"b", {0, 1, 2, 3, 6}};

    [[nodiscard]] Orthologs make_pairs(bool is_shuffled = false, std::uint64_t seed = 0) const {
        const Indices genes = make_index_range(std::ssize(source.genes));
        const Indices partners = is_shuffled ? Random(seed, "partners").shuffle(genes) : genes;
        Orthologs orthologs;
        for (const Index gene : genes) {
            orthologs.pairs.emplace_back(source.genes[gene], target.genes[partners[gene]]);
        }
        return orthologs;
    }

    [[nodiscard]] HomologyEvidence
    make_evidence(const Orthologs& orthologs, const Context& context = {.threads = 1},
                  Index max_cells = HomologyEvidence::default_max_cells) const {
        return {orthologs,
                source.to_dataset(),
                source.types,
                source.type_count(),
                target.to_dataset(),
                context,
                max_cells};
    }

    [[nodiscard]] Matrix compute_ratios(const Orthologs& orthologs) const {
        return make_evidence(orthologs).compute_log_likelihood_ratios(target.clusters,
                                                                      target.unions);
    }
};

void check_shared_types(Matrix ratios) {
    for (Index type = 0; type < 4; ++type) {
        CHECK(ratios(type, type) > 3);
        ratios(type, type) = -1;
    }
    CHECK(ratios.maxCoeff() < 0);
}

namespace oracle {

struct Pair {
    Index source;
    Index target;
    double weight;
};

/// The geometric mean of the summed weights of the pair's two genes.
double compute_degree(const std::vector<Pair>& pairs, const Pair& pair) {
    double source_sum = 0;
    double target_sum = 0;
    for (const Pair& other : pairs) {
        source_sum += other.source == pair.source ? other.weight : 0;
        target_sum += other.target == pair.target ? other.weight : 0;
    }
    return std::sqrt(source_sum * target_sum);
}

/// For scores whose maximum is 1 for every gene.
std::vector<Pair> normalize_weights(const std::vector<Pair>& scores) {
    std::vector<Pair> powers = scores;
    for (Pair& pair : powers) {
        pair.weight = std::pow(pair.weight, 4);
    }
    std::vector<Pair> pairs = powers;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        pairs[i].weight *= scores[i].weight / compute_degree(powers, powers[i]);
    }
    return pairs;
}

struct Profiles {
    Matrix rows;
    double cell_noise; ///< The scaled variance within groups, summed over the pairs.
};

/// For groups of equal size that cover all cells.
Profiles compute_profiles(const Matrix& counts, const std::vector<Indices>& groups,
                          const std::vector<Pair>& pairs, Index Pair::* gene) {
    Matrix profiles(std::ssize(groups), std::ssize(pairs));
    RowVector depth(profiles.cols());
    double cell_noise = 0;
    for (Index i = 0; i < profiles.cols(); ++i) {
        Vector values =
            (1e4 * counts.col(pairs[i].*gene).array() / counts.rowwise().sum().array()).log1p();
        const double centre = values.mean();
        values.array() -= centre;
        for (Index group = 0; group < profiles.rows(); ++group) {
            profiles(group, i) = values(groups[group]).mean();
        }
        const double between = profiles.col(i).cwiseAbs2().mean();
        const double scale =
            std::sqrt(pairs[i].weight * std::sqrt(between) / (values.cwiseAbs2().mean() + 1e-3));
        profiles.col(i) *= scale;
        depth(i) = centre * scale;
        cell_noise += scale * scale * (values.cwiseAbs2().mean() - between);
    }
    depth.normalize();
    return {profiles - multiply(multiply_by_transpose(profiles, depth), depth), cell_noise};
}

/// (I + 5 C / trace C)^(-1/2) for the covariance C of the types.
Matrix compute_whitening(const Matrix& types) {
    const Matrix covariance = multiply_transpose_by(types, types);
    const Eigenpairs eigenpairs = compute_top_eigenpairs(
        Matrix::Identity(types.cols(), types.cols()) + 5 * covariance / covariance.trace(),
        types.cols());
    const Matrix vectors = eigenpairs.vectors;
    return multiply_by_transpose(
        vectors * eigenpairs.values.cwiseSqrt().cwiseInverse().asDiagonal(), vectors);
}

double compute_cosine(const RowVector& a, const RowVector& b) {
    return a.dot(b) / a.norm() / b.norm();
}

RowVector compute_agreement(const Matrix& types, const Matrix& clusters,
                            const std::vector<Pair>& pairs, Index excluded_type) {
    Matrix matched = Matrix::Zero(types.rows(), types.cols());
    Vector totals = Vector::Constant(types.rows(), 1e-30);
    Vector weights = Vector::Zero(types.rows());
    for (Index cluster = 0; cluster < clusters.rows(); ++cluster) {
        const auto get_cosine = [&](Index type) {
            return compute_cosine(clusters.row(cluster), types.row(type));
        };
        const Index type = std::ranges::max(make_index_range(types.rows()), {}, get_cosine);
        const double weight = get_cosine(type) * get_cosine(type);
        matched.row(type) += weight * clusters.row(cluster);
        totals(type) += weight;
        weights(type) = std::max(weights(type), weight);
    }
    weights(excluded_type) = 0;
    weights /= weights.sum();
    std::vector<Pair> updated = pairs;
    RowVector factors(types.cols());
    for (Index i = 0; i < types.cols(); ++i) {
        Vector x = types.col(i);
        Vector y = matched.col(i).cwiseQuotient(totals);
        x.array() -= weights.dot(x);
        y.array() -= weights.dot(y);
        const double prior =
            (types.col(i).cwiseAbs2().mean() + clusters.col(i).cwiseAbs2().mean()) / 2;
        factors(i) = std::exp(3 * 2 * weights.dot(x.cwiseProduct(y)) /
                              (weights.dot(x.cwiseAbs2() + y.cwiseAbs2()) + prior));
        updated[i].weight *= factors(i);
    }
    for (Index i = 0; i < types.cols(); ++i) {
        factors(i) *= std::sqrt(std::min(1.0, factors(i))) * compute_degree(pairs, pairs[i]) /
                      compute_degree(updated, updated[i]);
    }
    return factors;
}

Matrix compute_ratios(const Fixture& fixture, const std::vector<Pair>& scores) {
    const std::vector<Pair> pairs = normalize_weights(scores);
    const auto& [source, target] = fixture;
    const Matrix raw_types =
        compute_profiles(source.counts, group_indices(source.types, source.type_count()), pairs,
                         &Pair::source)
            .rows;
    const Matrix whitening = compute_whitening(raw_types);
    const Matrix types = multiply(raw_types, whitening);
    const auto [raw_clusters, cell_noise] =
        compute_profiles(target.counts, target.clusters, pairs, &Pair::target);
    const Matrix clusters = multiply(raw_clusters, whitening);
    Matrix cluster_cosines(clusters.rows(), types.rows());
    Matrix ratios(target.type_count(), types.rows());
    for (Index type = 0; type < types.rows(); ++type) {
        const RowVector scale = compute_agreement(types, clusters, pairs, type).cwiseSqrt();
        const auto get_cosine = [&](const RowVector& profile) {
            return compute_cosine(profile.cwiseProduct(scale), types.row(type).cwiseProduct(scale));
        };
        for (Index row = 0; row < clusters.rows(); ++row) {
            cluster_cosines(row, type) = get_cosine(clusters.row(row));
            ratios(row / 2, type) =
                get_cosine(take_rows(clusters, target.unions[row / 2]).colwise().mean());
        }
    }
    double level = 0;
    for (Index row = 0; row < clusters.rows(); ++row) {
        const double noise = cell_noise / static_cast<double>(target.clusters[row].size() - 1);
        level += cluster_cosines.row(row).maxCoeff() /
                 std::sqrt(1 - noise / clusters.row(row).squaredNorm()) /
                 static_cast<double>(clusters.rows());
    }
    for (Index type = 0; type < types.rows(); ++type) {
        const double best =
            std::max(ratios.col(type).maxCoeff(), cluster_cosines.col(type).maxCoeff());
        const double penalty = std::max(0.0, 1 - std::max(level, best / 2) / 0.2);
        ratios.col(type) = 10 * (ratios.col(type).array() / std::max(best, level) - 0.5 - penalty);
    }
    return ratios;
}

} // namespace oracle

TEST_CASE("the ratios equal those of a dense oracle on weighted many-to-many pairs") {
    const Fixture fixture{{"a", {0, 1, 2, 3, 4, 5}, 100}, {"b", {0, 1, 2, 3, 6}, 100}};
    Random random(0, "paralogs");
    std::vector<oracle::Pair> scores;
    Orthologs orthologs;
    for (Index gene = 0; gene < 100; ++gene) {
        scores.emplace_back(gene, gene, 1);
        if (gene % 3 == 0) {
            scores.emplace_back(gene, (gene + 1 + random.uniform_index(99)) % 100,
                                0.5 + random.uniform() / 2);
        }
    }
    for (const auto& [source_gene, target_gene, score] : scores) {
        orthologs.pairs.emplace_back(fixture.source.genes[source_gene],
                                     fixture.target.genes[target_gene]);
        orthologs.weights.push_back(250 * score);
    }
    CHECK(test::compute_max_difference(fixture.compute_ratios(orthologs),
                                       oracle::compute_ratios(fixture, scores)) < 1e-4);
}

TEST_CASE("only true matches are positive, also from a sample of the cells") {
    const Fixture fixture;
    for (const Index max_cells : {1000, 120}) {
        const HomologyEvidence evidence =
            fixture.make_evidence(fixture.make_pairs(), {}, max_cells);
        check_shared_types(
            evidence.compute_log_likelihood_ratios(fixture.target.clusters, fixture.target.unions));
        const HomologyFit fit = evidence.assess_fit(fixture.target.clusters);
        CHECK(fit.pair_count == 400);
        CHECK(fit.weight == 1);
        CHECK(fit.counterpart_share == doctest::Approx(0.8));
    }
}

TEST_CASE("a source without a shared type is negative everywhere, at full weight") {
    const Fixture fixture{.target = {"b", {6, 7, 8, 9, 10}}};
    CHECK(fixture.compute_ratios(fixture.make_pairs()).maxCoeff() < -2);
    const HomologyFit fit =
        fixture.make_evidence(fixture.make_pairs()).assess_fit(fixture.target.clusters);
    CHECK(fit.weight == 1);
    CHECK(fit.counterpart_share == 0);
}

TEST_CASE("shuffled pairs have weight 0") {
    const Fixture fixture;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        CHECK(fixture.compute_ratios(fixture.make_pairs(true, seed)).isZero(0));
    }
}

TEST_CASE("conserved markers suffice when the genes' abundances are unrelated") {
    const Fixture fixture{.target = {"b", {0, 1, 2, 3, 6}, 400, 1}};
    check_shared_types(fixture.compute_ratios(fixture.make_pairs()));
}

TEST_CASE("weights decide between contradicting pairs") {
    const Fixture fixture;
    for (const double score : {0.5, 2.0}) {
        Orthologs orthologs = fixture.make_pairs();
        orthologs.weights.assign(orthologs.pairs.size(), 1);
        for (Index gene = 0; gene < 2 * markers_per_type; ++gene) {
            orthologs.pairs.emplace_back(
                fixture.source.genes[gene],
                fixture.target.genes[(gene + markers_per_type) % (2 * markers_per_type)]);
            orthologs.weights.push_back(score);
        }
        const Matrix ratios = fixture.compute_ratios(orthologs);
        CHECK((ratios(0, 1) > ratios(0, 0)) == (score > 1));
    }
}

TEST_CASE("thread count, gene order, pair order and repeated pairs do not change the ratios") {
    Fixture fixture;
    Orthologs orthologs = fixture.make_pairs();
    const Matrix expected = fixture.compute_ratios(orthologs);
    std::ranges::reverse(orthologs.pairs);
    orthologs.pairs.push_back(orthologs.pairs.back());
    orthologs.pairs.emplace_back("absent", "absent");
    std::ranges::reverse(fixture.target.genes);
    fixture.target.counts.rowwise().reverseInPlace();
    const Matrix ratios =
        fixture.make_evidence(orthologs, {.threads = 3})
            .compute_log_likelihood_ratios(fixture.target.clusters, fixture.target.unions);
    CHECK(test::compute_max_difference(ratios, expected) == 0);
}

TEST_CASE("the supporting pairs of a match are its markers") {
    const Fixture fixture;
    const std::vector<HomologyMatch> matches{{fixture.target.clusters[4], 2}, {{}, 0}};
    const auto pairs =
        fixture.make_evidence(fixture.make_pairs())
            .find_supporting_pairs(fixture.target.clusters, matches, markers_per_type);
    REQUIRE(std::ssize(pairs[0]) == markers_per_type);
    CHECK(pairs[1].empty());
    CHECK(std::ranges::is_sorted(pairs[0], std::greater{}, &SupportingPair::contribution));
    for (const SupportingPair& pair : pairs[0]) {
        CHECK(std::stoi(pair.source_gene.substr(1)) / markers_per_type == 2);
        CHECK(pair.target_gene == "b" + pair.source_gene.substr(1));
    }
}

TEST_CASE("empty groups have no evidence, and a single cluster is finite") {
    const Fixture fixture;
    const HomologyEvidence evidence = fixture.make_evidence(fixture.make_pairs());
    std::vector<Indices> clusters = fixture.target.clusters;
    clusters.emplace_back();
    CHECK(
        evidence.compute_log_likelihood_ratios(clusters, std::vector<Indices>{{}, {10}}).isZero(0));
    CHECK(evidence.compute_log_likelihood_ratios(clusters, {}).rows() == 0);
    clusters.resize(1);
    CHECK(all_finite(evidence.compute_log_likelihood_ratios(clusters, std::vector<Indices>{{0}})));
}

TEST_CASE("invalid arguments are refused by name") {
    const Fixture fixture;
    Orthologs orthologs = fixture.make_pairs();
    const HomologyEvidence evidence = fixture.make_evidence(orthologs);
    const auto& clusters = fixture.target.clusters;
    CHECK_ERROR(evidence.assess_fit({}), "`clusters` must not be empty");
    CHECK_ERROR(evidence.assess_fit(std::vector<Indices>{{200}}), "[0, 200), got 200");
    CHECK_ERROR(evidence.compute_log_likelihood_ratios(clusters, std::vector<Indices>{{10}}),
                "[0, 10), got 10");
    CHECK_ERROR(evidence.find_supporting_pairs(clusters, std::vector<HomologyMatch>{{{0}, 6}}, 1),
                "[0, 6), got 6");
    orthologs.weights = {1};
    CHECK_ERROR(fixture.make_evidence(orthologs), "one entry per pair (400), got 1");
    for (const double weight : {-1.0, std::numeric_limits<double>::quiet_NaN()}) {
        orthologs.weights.assign(400, weight);
        CHECK_ERROR(fixture.make_evidence(orthologs), "`weights` must be in [0, inf)");
    }
    orthologs.weights.assign(400, 0);
    CHECK_ERROR(fixture.make_evidence(orthologs), "has 0 pairs");
}

} // namespace satl::homology_evidence_test
