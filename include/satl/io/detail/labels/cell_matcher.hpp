#pragma once

#include <satl/core/indices.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>
#include <satl/io/cell_file.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/text/numbers.hpp>
#include <satl/io/detail/unicode.hpp>
#include <satl/io/name_index.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace satl::detail {

/// Two samples share about 1% of their barcodes by chance, so matches count only if they are at
/// least a tenth of the possible ones.
[[nodiscard]] constexpr bool exceeds_chance(Index match_count, Index possible_count) {
    return match_count > 0 && 10 * match_count >= possible_count;
}

[[nodiscard]] constexpr bool is_name_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           static_cast<unsigned char>(character) >= 0x80;
}

/// The alphanumeric tokens of a name, joined by dots. Equal for a name and for the result of R's
/// make.names: "1-A" and "X1.A".
[[nodiscard]] inline std::string make_cell_key(std::string_view name) {
    std::string key;
    for (const char character : normalize_unicode(name).value_or(std::string(name))) {
        if (is_name_letter(character) || is_digit(character)) {
            key += character;
        } else if (!key.empty() && key.back() != '.') {
            key += '.';
        }
    }
    if (key.size() > 1 && key[0] == 'X' && !is_name_letter(key[1])) {
        key.erase(0, key[1] == '.' ? 2 : 1);
    }
    return key;
}

/// False for one or two numbers, which unrelated names share. Parse's names are three numbers.
[[nodiscard]] inline bool is_distinctive_key(std::string_view key) {
    return std::ranges::any_of(key, is_name_letter) || std::ranges::count(key, '.') >= 2;
}

[[nodiscard]] inline bool ends_with_barcode(std::string_view key) {
    return std::ssize(key) >= min_barcode_length &&
           std::ranges::all_of(key.substr(key.size() - min_barcode_length), is_nucleotide);
}

/// Calls visit(infix, affix) for each distinctive, proper run of a key's tokens. The affix is the
/// key with * in place of the infix: "AAAC.1" and "ctrl.*" for "ctrl.AAAC.1". A barcode without a
/// number after it is also visited with Cell Ranger's default suffix, which merges remove and
/// velocyto replaces by an x.
template <std::invocable<std::string_view, const std::string&> Visit>
void for_each_infix(std::string_view key, Visit visit) {
    constexpr Index max_token_count = 12;
    if (std::ranges::count(key, '.') >= max_token_count) {
        return;
    }
    const auto find_token_end = [&](std::size_t index) {
        return std::min(key.find('.', index), key.size());
    };
    std::string affix;
    for (std::size_t begin = 0; begin < key.size(); begin = find_token_end(begin) + 1) {
        for (std::size_t end = begin; end < key.size();) {
            end = find_token_end(end + 1);
            const std::string_view infix = key.substr(begin, end - begin);
            if (!is_distinctive_key(infix)) {
                continue;
            }
            affix.assign(key.substr(0, begin)).append("*").append(key.substr(end));
            if (infix != key) {
                visit(infix, affix);
            }
            const std::string_view stem =
                infix.substr(0, infix.size() - (infix.ends_with('x') ? 1 : 0));
            if (ends_with_barcode(stem) && (end + 1 >= key.size() || !is_digit(key[end + 1]))) {
                visit(std::string(stem) + ".1", affix + ".+");
            }
        }
    }
}

/// Finds the cells of a file by name: exactly, else by key, else with a sample prefix or suffix.
class CellMatcher {
public:
    explicit CellMatcher(const CellFile& file) : file_(file), by_name_(file.data.info().cells) {}
    CellMatcher(const CellMatcher&) = delete;
    CellMatcher& operator=(const CellMatcher&) = delete;
    ~CellMatcher() = default;

    [[nodiscard]] bool has_exact_name(std::string_view name) const {
        return by_name_.contains(name);
    }

    [[nodiscard]] std::optional<Index> find_unique_cell(std::string_view exact_name) const {
        return by_name_.find_unique(exact_name);
    }

    /// Several cells are returned only if the file repeats their name.
    [[nodiscard]] Indices find_cells(std::string_view name) {
        if (Indices cells = by_name_.find_indices(name); !cells.empty()) {
            return cells;
        }
        const std::string key = make_cell_key(name);
        if (const auto match = affix_matches_.find(key); match != affix_matches_.end()) {
            return {match->second};
        }
        // The punctuation of a number matters: "-1" is not "1", but "1.0" is.
        if (parse_number(name)) {
            if (Indices cells = by_name_.find_indices(make_label_key(name));
                !cells.empty() || key != name) {
                return cells;
            }
        }
        return get_key_index().find_indices(key);
    }

    /// The annotation `sample`, which names the file of a cell if there are several.
    [[nodiscard]] std::string_view get_sample(Index cell) const {
        const auto samples = file_.columns.find("sample");
        return samples == file_.columns.end() ? std::string_view{} : samples->second[cell];
    }

    /// Lets find_cells() find the `names` that differ from a cell's by an affix, on either side,
    /// where the match is one to one.
    void match_affixes(const Names& names) {
        Names keys;
        for (const std::string& name : names) {
            keys.push_back(make_cell_key(name));
        }
        keys = sort_and_deduplicate(std::move(keys));
        std::vector<Candidate> candidates = find_candidates(keys);
        std::ranges::stable_sort(candidates, {}, &Candidate::key);
        Indices match_counts(cell_keys_.size());
        for (auto first = candidates.begin(); first != candidates.end();) {
            const auto last = std::ranges::upper_bound(candidates, first->key, {}, &Candidate::key);
            if (const auto cell = select_cell({first, last})) {
                affix_matches_[keys[first->key]] = *cell;
                ++match_counts[*cell];
            }
            first = last;
        }
        std::erase_if(affix_matches_,
                      [&](const auto& match) { return match_counts[match.second] > 1; });
    }

private:
    struct Candidate {
        Index key = 0;
        Index cell = 0;
        Index support = 0;         ///< The candidates with the same affix and sample.
        bool names_sample = false; ///< The affix contains the name of the cell's sample.
    };
    using CandidatesByAffix = std::unordered_map<std::string, std::vector<Candidate>>;

    const NameIndex& get_key_index() {
        if (!by_key_) {
            for (const std::string& name : file_.data.info().cells) {
                cell_keys_.push_back(make_cell_key(name));
            }
            by_key_.emplace(cell_keys_);
        }
        return *by_key_;
    }

    [[nodiscard]] std::vector<Candidate> find_candidates(const Names& keys) {
        const NameIndex& cell_index = get_key_index();
        CandidatesByAffix by_affix;
        for (Index key = 0; key < std::ssize(keys); ++key) {
            for_each_infix(keys[key], [&](std::string_view infix, const std::string& affix) {
                for (const Index cell : cell_index.find_indices(infix)) {
                    by_affix[affix].push_back({key, cell});
                }
            });
        }
        drop_other_samples(keys, by_affix);
        const NameIndex key_index(keys);
        for (Index cell = 0; cell < std::ssize(cell_keys_); ++cell) {
            for_each_infix(cell_keys_[cell], [&](std::string_view infix, const std::string& affix) {
                for (const Index key : key_index.find_indices(infix)) {
                    by_affix[affix].push_back({key, cell});
                }
            });
        }
        std::vector<Candidate> candidates;
        for (auto& [affix, group] : by_affix) {
            compute_support(affix, group);
            candidates.append_range(group);
        }
        return candidates;
    }

    /// The table of a merged data set also lists samples that the file does not hold.
    void drop_other_samples(const Names& keys, CandidatesByAffix& by_affix) const {
        std::unordered_map<std::string, Index> key_counts;
        for (const std::string& key : keys) {
            for_each_infix(key, [&](std::string_view, const std::string& affix) {
                if (by_affix.contains(affix)) {
                    ++key_counts[affix];
                }
            });
        }
        std::erase_if(by_affix, [&](const auto& entry) {
            return !exceeds_chance(std::ssize(entry.second),
                                   std::min(key_counts[entry.first], std::ssize(cell_keys_)));
        });
    }

    void compute_support(const std::string& affix, std::vector<Candidate>& group) const {
        std::map<std::string_view, Index> counts;
        for (const Candidate& candidate : group) {
            ++counts[get_sample(candidate.cell)];
        }
        const std::string tokens = '.' + affix + '.';
        for (Candidate& candidate : group) {
            const std::string_view sample = get_sample(candidate.cell);
            candidate.support = counts[sample];
            candidate.names_sample = std::ranges::any_of(sample, is_name_letter) &&
                                     tokens.contains('.' + make_cell_key(sample) + '.');
        }
    }

    /// The only cell among a key's `candidates` that is not explained by chance.
    [[nodiscard]] static std::optional<Index> select_cell(std::vector<Candidate> candidates) {
        if (std::ranges::any_of(candidates, &Candidate::names_sample)) {
            std::erase_if(candidates, [](const Candidate& other) { return !other.names_sample; });
        }
        const Index max_support = std::ranges::max(candidates, {}, &Candidate::support).support;
        std::erase_if(candidates, [&](const Candidate& other) {
            return !exceeds_chance(other.support, max_support);
        });
        const Index cell = candidates.front().cell;
        return std::ranges::count(candidates, cell, &Candidate::cell) == std::ssize(candidates)
                   ? std::optional(cell)
                   : std::nullopt;
    }

    const CellFile& file_;
    NameIndex by_name_;
    Names cell_keys_;
    std::optional<NameIndex> by_key_; ///< Built on first use.
    std::unordered_map<std::string, Index> affix_matches_;
};

} // namespace satl::detail
