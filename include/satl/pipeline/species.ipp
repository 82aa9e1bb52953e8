#include <satl/pipeline/species.hpp>

namespace satl {

SATL_INLINE void Species::validate() const {
    const auto require_one_per_cell = [&](Index size, std::string_view noun) {
        if (size != 0 && size != data.cell_count()) {
            throw InputError("{} has {} but {} {}; give one per cell, and an empty label where "
                             "there is none",
                             data.info().origin, format_count(data.cell_count(), "cell"), size,
                             noun);
        }
    };
    if (data.cell_count() == 0 || data.gene_count() == 0) {
        throw InputError("{} has {} and {}; at least one of each is required", data.info().origin,
                         format_count(data.cell_count(), "cell"),
                         format_count(data.gene_count(), "gene"));
    }
    require_one_per_cell(std::ssize(labels), "labels");
    require_one_per_cell(std::ssize(clusters), "cluster names");
    require_one_per_cell(std::ssize(batches), "batch names");
    require_one_per_cell(counts ? counts->cell_count() : 0, "rows of counts");
    require_one_per_cell(embedding.rows(), "rows of the embedding");
    if (embedding.rows() > 0 && (embedding.cols() < 2 || !all_finite(embedding))) {
        throw InputError("the embedding of {} needs two columns of finite numbers",
                         data.info().origin);
    }
}

SATL_INLINE Labels renamed(Labels labels, const LabelMap& map) {
    LabelMap by_key;
    for (const auto& [from, to] : map) {
        by_key.try_emplace(make_label_key(from), to);
    }
    for (std::size_t i = 0; i < labels.size() && !map.empty(); ++i) {
        if (const auto exact = map.find(labels[i]); exact != map.end()) {
            labels[i] = exact->second;
        } else if (const auto by_key_entry = by_key.find(make_label_key(labels[i]));
                   by_key_entry != by_key.end()) {
            labels[i] = by_key_entry->second;
        }
    }
    return labels;
}

SATL_INLINE Labels labels_by_cluster(const Labels& clusters, const LabelMap& labels) {
    Labels cells;
    for (const std::string& cluster : clusters) {
        const auto entry = labels.find(cluster);
        cells.push_back(entry == labels.end() ? "" : entry->second);
    }
    return cells;
}

} // namespace satl
