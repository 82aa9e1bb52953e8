#include <satl/pipeline/model_archive.hpp>

#include <satl/core/error.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

inline Archive save_populations(const std::vector<Population>& populations, Index type_count) {
    Integers types;
    Integers statuses;
    Matrix probabilities(std::ssize(populations), type_count);
    for (const Population& population : populations) {
        probabilities.row(std::ssize(types)) = population.probabilities;
        types.push_back(population.type);
        statuses.push_back(static_cast<std::int64_t>(population.status));
    }
    Archive archive;
    archive.put("types", types);
    archive.put("statuses", statuses);
    archive.put("probabilities", probabilities);
    return archive;
}

inline std::vector<Population> load_populations(const Archive& archive, Code type_count) {
    const Matrix& probabilities = archive.matrix("probabilities", Eigen::Dynamic, type_count);
    const Codes types = archive.codes("types", probabilities.rows(), no_code, type_count);
    const Codes statuses = archive.codes("statuses", probabilities.rows(), 0, status_names.size());
    std::vector<Population> populations;
    populations.reserve(probabilities.rows());
    for (Index i = 0; i < probabilities.rows(); ++i) {
        populations.push_back({types[i], static_cast<Status>(statuses[i]), probabilities.row(i)});
    }
    return populations;
}

inline Archive save_supporting_pairs(const std::vector<std::vector<SupportingPair>>& support) {
    Integers populations;
    Names source_genes;
    Names target_genes;
    std::vector<double> contributions;
    for (Index population = 0; population < std::ssize(support); ++population) {
        for (const SupportingPair& pair : support[population]) {
            populations.push_back(population);
            source_genes.push_back(pair.source_gene);
            target_genes.push_back(pair.target_gene);
            contributions.push_back(pair.contribution);
        }
    }
    Archive archive;
    archive.put("populations", std::move(populations));
    archive.put("source_genes", std::move(source_genes));
    archive.put("target_genes", std::move(target_genes));
    archive.put("contributions", Matrix(Eigen::Map<const Matrix>(contributions.data(),
                                                                 std::ssize(contributions), 1)));
    return archive;
}

inline std::vector<std::vector<SupportingPair>> load_supporting_pairs(const Archive& archive,
                                                                      Code population_count) {
    const auto& source_genes = archive.get<Names>("source_genes");
    const auto& target_genes = archive.get<Names>("target_genes");
    const Index pair_count = std::ssize(source_genes);
    archive.require(std::ssize(target_genes) == pair_count, "target_genes");
    const Codes populations = archive.codes("populations", pair_count, 0, population_count);
    const Matrix& contributions = archive.matrix("contributions", pair_count, 1);
    std::vector<std::vector<SupportingPair>> support(population_count);
    for (Index i = 0; i < pair_count; ++i) {
        support[populations[i]].push_back({source_genes[i], target_genes[i], contributions(i, 0)});
    }
    return support;
}

inline Archive save_homology(const HomologyRecord& record) {
    Integers source_indices;
    Integers target_indices;
    for (const auto& [source_gene, target_gene] : record.pairs) {
        source_indices.push_back(source_gene);
        target_indices.push_back(target_gene);
    }
    Archive archive;
    archive.put("source_genes", record.source_genes);
    archive.put("target_genes", record.target_genes);
    archive.put("source_indices", std::move(source_indices));
    archive.put("target_indices", std::move(target_indices));
    archive.put_group("support", save_supporting_pairs(record.supporting_pairs));
    return archive;
}

/// An empty `archive` gives an empty record.
inline HomologyRecord load_homology(const Archive& archive, Code population_count) {
    if (archive.entries().empty()) {
        return {};
    }
    HomologyRecord record{.source_genes = archive.get<Names>("source_genes"),
                          .target_genes = archive.get<Names>("target_genes"),
                          .supporting_pairs =
                              load_supporting_pairs(archive.group("support"), population_count)};
    const Index pair_count = std::ssize(archive.get<Integers>("source_indices"));
    const Codes source_indices = archive.codes("source_indices", pair_count, 0,
                                               static_cast<Code>(record.source_genes.size()));
    const Codes target_indices = archive.codes("target_indices", pair_count, 0,
                                               static_cast<Code>(record.target_genes.size()));
    record.pairs.reserve(pair_count);
    for (Index i = 0; i < pair_count; ++i) {
        record.pairs.emplace_back(source_indices[i], target_indices[i]);
    }
    archive.require(!record.empty() && std::ranges::is_sorted(record.pairs), "source_indices");
    return record;
}

inline void require_supported_format(const Archive& archive) {
    if (!archive.contains("format") || archive.text("format") != model_format_name) {
        throw InputError("this is not a satl model; give the model.h5 that a transfer wrote");
    }
    if (const auto version = archive.integer("format_version"); version > model_format_version) {
        throw InputError("the model has format version {}, and this release reads up to {}; "
                         "upgrade satl to open it",
                         version, model_format_version);
    }
}

SATL_INLINE Model load_model_archive(const Archive& archive,
                                     AnyFittedProjector (*load_projector)(const Archive&)) {
    require_supported_format(archive);
    Model model{.types = archive.get<Names>("types"), .given = archive.get<Integers>("given")};
    const auto types = static_cast<Code>(model.types.size());
    archive.require(std::ssize(model.given) == types, "given");
    model.source_type_count = archive.codes("source_type_count", 1, 1, types + 1).front();
    model.populations = load_populations(archive.group("populations"), types);
    const auto groups = static_cast<Code>(model.populations.size());

    model.alignment = Alignment::load(archive.group("alignment"));
    archive.require(model.alignment.centres.rows() == types, "alignment/centres");
    model.classifier = CellClassifier::load(archive.group("classifier"));
    model.classifier.population_of_centre = archive.codes(
        "classifier/population_of_centre", model.classifier.centres.rows(), 0, groups);
    archive.require(model.classifier.space.axes.rows() == model.alignment.target.axes.rows(),
                    "classifier/axes");

    const auto load_species = [&](std::string_view name, Code group_count,
                                  const SphereMap& common) {
        const Archive species = archive.group(name);
        return SpeciesRecord::load(species, load_projector(species.group("projector")), group_count,
                                   types, common);
    };
    model.source = load_species("source", model.source_type_count, model.alignment.source);
    model.target = load_species("target", groups, model.alignment.target);
    model.homology = load_homology(archive.group("homology"), groups);

    model.format_version = archive.integer("format_version");
    archive.require(model.format_version >= 1, "format_version");
    if (model.format_version == 1) {
        model.can_abstain = model.classifier.min_similarity >= -1;
        model.min_confidence = 0;
    } else {
        model.can_abstain = archive.codes("can_abstain", 1, 0, 2).front() == 1;
    }
    if (model.format_version > 1 || archive.contains("min_confidence")) {
        model.min_confidence = archive.number("min_confidence");
    }
    const auto& names = archive.get<Names>("settings/names");
    const auto& values = archive.get<Names>("settings/values");
    archive.require(names.size() == values.size(), "settings");
    for (std::size_t i = 0; i < names.size(); ++i) {
        model.settings[names[i]] = values[i];
    }
    return model;
}

} // namespace detail

SATL_INLINE Archive to_archive(const Model& model) {
    Archive archive;
    archive.put_text("format", std::string(model_format_name));
    archive.put_integer("format_version", model.format_version);
    archive.put_integer("can_abstain", model.can_abstain ? 1 : 0);
    archive.put_number("min_confidence", model.min_confidence);
    archive.put("types", model.types);
    archive.put_integer("source_type_count", model.source_type_count);
    archive.put("given", model.given);
    archive.put_group("populations",
                      detail::save_populations(model.populations, std::ssize(model.types)));
    archive.put_group("classifier", model.classifier.save());
    archive.put_group("alignment", model.alignment.save());
    archive.put_group("source", model.source.save());
    archive.put_group("target", model.target.save());
    if (!model.homology.empty()) {
        archive.put_group("homology", detail::save_homology(model.homology));
    }
    Names names;
    Names values;
    for (const auto& [name, value] : model.settings) {
        names.push_back(name);
        values.push_back(value);
    }
    archive.put("settings/names", names);
    archive.put("settings/values", values);
    return archive;
}

} // namespace satl
