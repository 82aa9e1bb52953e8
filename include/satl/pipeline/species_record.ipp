#include <satl/pipeline/species_record.hpp>

#include <utility>

namespace satl {

SATL_INLINE Archive SpeciesRecord::save() const {
    Archive archive = space.save();
    archive.put_text("name", name);
    archive.put_integer("cells", cells);
    archive.put("group_sizes", group_sizes);
    archive.put("flagged", flagged);
    archive.put("limits", Matrix{{limits.min_genes, limits.max_genes, limits.max_mitochondrial}});
    archive.put_number("droplet_genes", limits.droplet_genes);
    archive.put_group("sample", sample.save());
    archive.put_group("profile", profile.save());
    return archive;
}

SATL_INLINE SpeciesRecord SpeciesRecord::load(const Archive& archive, AnyFittedProjector projector,
                                              Code group_count, Code type_count,
                                              const SphereMap& common) {
    constexpr std::size_t format_1_flag_count = 4;
    const Matrix& limits = archive.matrix("limits", 1, 3);
    SpeciesRecord record{archive.text("name"),
                         FeatureSpace::load(archive, std::move(projector)),
                         archive.integer("cells"),
                         archive.get<Integers>("group_sizes"),
                         archive.get<Integers>("flagged"),
                         {limits(0), limits(1), limits(2),
                          archive.contains("droplet_genes") ? archive.number("droplet_genes") : 0},
                         CellSample::load(archive.group("sample"), group_count, type_count),
                         GeneProfile::load(archive.group("profile"))};
    archive.require(std::ssize(record.group_sizes) == group_count, "group_sizes");
    archive.require(record.flagged.size() == quality_flag::names.size() ||
                        record.flagged.size() == format_1_flag_count,
                    "flagged");
    archive.require(record.sample.features.cols() == common.axes.rows(), "sample/features");
    archive.require(record.profile.empty() ||
                        (record.profile.means.rows() == group_count &&
                         record.profile.correlation.cols() == common.axes.cols()),
                    "profile");
    const auto loadings = record.space.projector.get_loadings_if_any();
    archive.require(!loadings || loadings->weights.cols() == common.axes.rows(), "projector");
    return record;
}

} // namespace satl
