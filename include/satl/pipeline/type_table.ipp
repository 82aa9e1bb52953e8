#include <satl/pipeline/type_table.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/label/problem.hpp>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

namespace satl {

SATL_INLINE Code find_type(std::span<const std::string> names, const std::string& label) {
    if (const auto exact = std::ranges::find(names, label); exact != names.end()) {
        return static_cast<Code>(exact - names.begin());
    }
    const auto has_same_key = [key = make_label_key(label)](const auto& name) {
        return make_label_key(name) == key;
    };
    return std::ranges::count_if(names, has_same_key) == 1
               ? static_cast<Code>(std::ranges::find_if(names, has_same_key) - names.begin())
               : no_code;
}

namespace detail {

/// Labels with the same key become one type, under their most frequent spelling.
inline Categories merge_spellings(Categories types, std::string_view role, const Context& context) {
    const Integers cell_counts = count_codes(types.codes, types.count());
    std::map<std::string, Indices> spellings_by_key;
    for (Code type = 0; type < types.count(); ++type) {
        spellings_by_key[make_label_key(types.names[type])].push_back(type);
    }
    Names merged_names(types.names.size());
    for (const auto& [key, spellings] : spellings_by_key) {
        const std::string& name = types.names[std::ranges::max(
            spellings, {}, [&](Index type) { return cell_counts[type]; })];
        for (const Index type : spellings) {
            merged_names[type] = name;
        }
        if (spellings.size() > 1) {
            context.note("The {} has the near-identical labels {}, which become the one type '{}'.",
                         role, format_list(gather(types.names, spellings)), name);
        }
    }
    Categories merged = encode_categories(merged_names);
    merged.codes = remap_codes(std::move(types.codes), merged.codes);
    return merged;
}

inline Categories encode_types(const Species& species, std::string_view role,
                               const Context& context) {
    Categories types = encode_categories(species.labels);
    types.codes.resize(species.data.cell_count(), no_code);
    if (types.count() > max_types) {
        throw InputError("{} has {} different labels ({}), and at most {} are allowed; check that "
                         "they are cell types",
                         species.data.info().origin, types.count(), format_list(types.names, 3),
                         max_types);
    }
    Index placeholder_count = 0;
    for (std::size_t cell = 0; cell < species.labels.size(); ++cell) {
        placeholder_count += static_cast<Index>(
            types.codes[cell] == no_code && (role == "source" || !species.labels[cell].empty()));
    }
    if (placeholder_count > 0) {
        context.note(
            "The {} has {} with a missing label or a placeholder such as NA, taken as unlabelled.",
            role, format_count(placeholder_count, "cell"));
    }
    return merge_spellings(std::move(types), role, context);
}

/// The distinct codes of `names`, which are the types of the coarse label `label`.
inline Codes find_coarse_set(const std::string& label, const Names& names,
                             const Names& type_names) {
    if (names.empty()) {
        throw InputError("the coarse label '{}' must have at least one type", label);
    }
    Codes types;
    for (const std::string& name : names) {
        const Code type = find_type(type_names, name);
        if (type == no_code) {
            throw InputError(
                "'{}' is mapped to several types, of which '{}' is in neither species; "
                "correct or remove it in `label_map`. The types are {}",
                label, name, format_list(type_names, 30));
        }
        if (!std::ranges::contains(types, type)) {
            types.push_back(type);
        }
    }
    return types;
}

/// Per name in `labels`, its index in `coarse_labels`, or `no_code`.
inline Codes find_coarse_labels(const Names& labels, const CoarseLabels& coarse_labels) {
    const Names coarse_names(std::from_range, std::views::keys(coarse_labels));
    Codes indices;
    indices.reserve(labels.size());
    for (const std::string& label : labels) {
        indices.push_back(find_type(coarse_names, label));
    }
    return indices;
}

/// `set_of_cell` indexes `coarse_labels`. A label that no cell has gets an empty set.
inline CoarseTypes make_coarse_types(const CoarseLabels& coarse_labels, Codes set_of_cell,
                                     const Names& type_names, const Context& context) {
    CoarseTypes coarse{.set_of_cell = std::move(set_of_cell)};
    const Integers cell_counts =
        count_codes(coarse.set_of_cell, static_cast<Code>(coarse_labels.size()));
    bool has_cells = false;
    for (const auto& [label, names] : coarse_labels) {
        const Index cell_count = cell_counts[coarse.sets.size()];
        coarse.sets.push_back(cell_count > 0 ? find_coarse_set(label, names, type_names) : Codes{});
        if (cell_count > 0) {
            has_cells = true;
            context.note("The target's '{}' ({}) is a coarse label, taken as one of {}.", label,
                         format_count(cell_count, "cell"), format_list(names, 12));
        }
    }
    return has_cells ? coarse : CoarseTypes{};
}

} // namespace detail

SATL_INLINE TypeTable match_types(const Species& source, const Species& target,
                                  const Context& context) {
    Categories source_types = detail::encode_types(source, "source", context);
    Categories target_types = detail::encode_types(target, "target", context);
    if (source_types.count() < 2) {
        throw InputError("{} has {}, and a source needs at least two; name their column or table "
                         "with `source_labels`",
                         source.data.info().origin,
                         format_count(source_types.count(), "labelled type"));
    }
    TypeTable table{source_types.names, source_types.count(), std::move(source_types.codes)};
    const Codes coarse_indices =
        detail::find_coarse_labels(target_types.names, target.coarse_labels);
    Codes renumbered;
    for (const std::string& name : target_types.names) {
        if (coarse_indices[renumbered.size()] != no_code) {
            renumbered.push_back(no_code);
            continue;
        }
        const Code type = find_type(source_types.names, name);
        renumbered.push_back(type == no_code ? table.count() : type);
        if (type == no_code) {
            table.names.push_back(name);
        } else if (name != source_types.names[type]) {
            context.note("The target's '{}' is taken as the source's '{}'.", name,
                         source_types.names[type]);
        }
    }
    table.target = remap_codes(target_types.codes, renumbered);
    table.coarse_types = detail::make_coarse_types(
        target.coarse_labels, remap_codes(std::move(target_types.codes), coarse_indices),
        table.names, context);
    return table;
}

SATL_INLINE void require_anchors(std::span<const std::string> names, Code source_count,
                                 const Codes& target_types, std::string_view target_origin) {
    const Codes shared = find_shared_types(target_types, source_count);
    if (shared.size() >= 2) {
        return;
    }
    const auto target_only = names.subspan(source_count);
    throw InputError(
        "{} has labels for {} of the source's types ({}), and at least two must be labelled in "
        "both species. Label a few cells of each in `target_labels`, or give `orthologs`{}",
        target_origin, shared.empty() ? "none" : "only one (" + names[shared[0]] + ")",
        format_list(names.first(source_count)),
        target_only.empty() ? ""
                            : ", or rename the target's labels (" + format_list(target_only) +
                                  ") with `label_map`");
}

} // namespace satl
