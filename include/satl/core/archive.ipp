#include <satl/core/archive.hpp>

namespace satl {

SATL_INLINE void Archive::put_group(std::string_view name, Archive group) {
    Entries members = std::move(group.entries_);
    for (auto& [member, entry] : members) {
        put(std::format("{}/{}", name, member), std::move(entry));
    }
}

SATL_INLINE const Matrix& Archive::matrix(std::string_view name, Index rows, Index cols) const {
    const auto& values = get<Matrix>(name);
    require((rows == Eigen::Dynamic || values.rows() == rows) &&
                (cols == Eigen::Dynamic || values.cols() == cols) && all_finite(values),
            name);
    return values;
}

SATL_INLINE std::vector<int> Archive::codes(std::string_view name, Index count, int first,
                                            int end) const {
    const auto& values = get<Integers>(name);
    const auto is_in_range = [&](std::int64_t value) { return value >= first && value < end; };
    require(std::ssize(values) == count && std::ranges::all_of(values, is_in_range), name);
    return {values.begin(), values.end()};
}

SATL_INLINE Archive Archive::group(std::string_view name) const {
    const std::string prefix = std::format("{}/", name);
    Archive members;
    members.path_ = path_ + prefix;
    for (auto entry = entries_.lower_bound(prefix);
         entry != entries_.end() && entry->first.starts_with(prefix); ++entry) {
        members.put(entry->first.substr(prefix.size()), entry->second);
    }
    return members;
}

SATL_INLINE void Archive::require(bool is_valid, std::string_view name) const {
    if (!is_valid) {
        throw InputError(
            "the model is damaged: '{}{}' is missing or has an invalid shape or value; "
            "fit the model again",
            path_, name);
    }
}

} // namespace satl
