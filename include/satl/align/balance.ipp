#include <satl/align/balance.hpp>

#include <satl/align/aligner.hpp>
#include <satl/numeric/detail/kernels.hpp>

#include <array>

namespace satl {
namespace detail {

inline constexpr Index smote_neighbour_count = 5;
using SmoteNeighbours = std::array<Index, smote_neighbour_count>;

/// The indices of the highest `similarities` other than `self`; ties go to the lower index.
inline SmoteNeighbours find_most_similar(std::span<const double> similarities, Index self) {
    SmoteNeighbours nearest{};
    Index size = 0;
    for (Index i = 0; i < std::ssize(similarities); ++i) {
        const bool is_full = size == smote_neighbour_count;
        if (i == self || (is_full && similarities[i] <= similarities[nearest.back()])) {
            continue;
        }
        Index rank = is_full ? size - 1 : size++;
        for (; rank > 0 && similarities[nearest.at(rank - 1)] < similarities[i]; --rank) {
            nearest.at(rank) = nearest.at(rank - 1);
        }
        nearest.at(rank) = i;
    }
    return nearest;
}

/// New unit rows, each between a member and one of its five nearest members (SMOTE).
inline Matrix interpolate_rows(const Matrix& members, Index count, Random& random) {
    constexpr Index block_size = 256;
    const Index size = members.rows();
    const Index width = members.cols();
    const Index neighbour_count = std::min(smote_neighbour_count, size - 1);
    std::vector<SmoteNeighbours> neighbours;
    for (Index first = 0; first < size; first += block_size) {
        const Matrix similarity = multiply_by_transpose(
            members.block(first, 0, std::min(block_size, size - first), width), members);
        for (Index i = 0; i < similarity.rows(); ++i) {
            neighbours.push_back(
                find_most_similar(std::span(get_row(similarity, i), size), first + i));
        }
    }
    Matrix rows = Matrix::Zero(count, width);
    for (Index i = 0; i < count; ++i) {
        const Index from = random.uniform_index(size);
        const Index to = neighbour_count == 0
                             ? from
                             : neighbours[from].at(random.uniform_index(neighbour_count));
        const double fraction = random.uniform();
        add_scaled(1 - fraction, get_row(members, from), get_row(rows, i), width);
        add_scaled(fraction, get_row(members, to), get_row(rows, i), width);
    }
    return normalize_rows(std::move(rows));
}

} // namespace detail

SATL_INLINE LabelledRows balance(const MatrixView& unit_features, const Codes& types,
                                 Code type_count, Index size, std::uint64_t seed) {
    Aligner{.balance = size}.validate();
    detail::validate_codes("types", types, unit_features.rows(), type_count);
    const auto members = group_indices(types, type_count);
    Index max_size = max_interpolated_class_size;
    for (const Indices& cells : members) {
        max_size = std::max(max_size, std::ssize(cells));
    }
    size = std::min(size, max_size);

    LabelledRows balanced;
    for (Code type = 0; type < type_count; ++type) {
        const Index member_count = std::ssize(members[type]);
        balanced.types.insert(balanced.types.end(),
                              size == 0 || member_count == 0 ? member_count : size, type);
    }
    balanced.rows.resize(std::ssize(balanced.types), unit_features.cols());
    double* output = balanced.rows.data();
    for (Code type = 0; type < type_count; ++type) {
        Random random(seed, "balance", type);
        const Matrix sample = take_rows(
            unit_features, size == 0 ? members[type] : random.sample(members[type], size));
        output = std::copy_n(sample.data(), sample.size(), output);
        if (sample.rows() > 0 && sample.rows() < size) {
            const Matrix synthetic = detail::interpolate_rows(sample, size - sample.rows(), random);
            output = std::copy_n(synthetic.data(), synthetic.size(), output);
        }
    }
    return balanced;
}

SATL_INLINE void detail::validate_codes(std::string_view name, const Codes& codes, Index size,
                                        Code code_count) {
    if (std::ssize(codes) != size) {
        throw InputError("{} must have {} elements, one per row, got {}", name, size, codes.size());
    }
    for (const Code code : codes) {
        if (code < no_code || code >= code_count) {
            throw InputError("{} must be in [0, {}) or no_code, got {}", name, code_count, code);
        }
    }
}

} // namespace satl
