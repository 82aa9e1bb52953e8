#include <satl/preprocess/resolve_input.hpp>

#include <satl/core/error.hpp>
#include <satl/preprocess/detail/count_scan.hpp>

#include <array>
#include <bit>
#include <utility>

namespace satl {

namespace detail {

/// A direct-mapped cache for a function with f(0) = 0. Most of a cell's values are the same few.
class ValueMemo {
public:
    template <std::invocable<double> Function> double get(double value, Function compute) {
        const std::uint64_t hash = std::bit_cast<std::uint64_t>(value) * 0x9e3779b97f4a7c15U;
        auto& [argument, result] = entries_[hash >> 58U];
        if (argument != value) {
            argument = value;
            result = compute(value);
        }
        return result;
    }

private:
    std::array<std::pair<double, double>, 64> entries_{};
};

/// Converts the last rows of `block`, which are `range` of `data`, from log values to counts.
inline void invert_logarithms(const Dataset& data, ValueScale scale, RowRange range,
                              RowBlock& block) {
    constexpr double max_log_value = 30;
    ValueMemo memo;
    const Index first_row = block.rows() - range.count;
    for (Index i = 0; i < range.count; ++i) {
        const auto convert = [&](double value) -> double {
            if (value < 0) {
                throw_negative_value_error(data, range.first + i);
            }
            if (value > max_log_value) {
                throw InputError("{}: cell {} has the value {}, too large for a logarithm; set "
                                 "`kind` to counts",
                                 data.info().origin, data.cell_name(range.first + i), value);
            }
            // With the precision of a float, sums in double are exact in any gene order.
            return static_cast<float>(scale.to_count(value));
        };
        for (Index k = block.offsets[first_row + i]; k < block.offsets[first_row + i + 1]; ++k) {
            block.values[k] = memo.get(block.values[k], convert);
        }
    }
}

} // namespace detail

SATL_INLINE ResolvedInput resolve_input(const Dataset& data,
                                        const std::optional<ValueScale>& fitted,
                                        const Context& context) {
    const ValueScale scale = detect_scale(data, fitted, context);
    Dataset counts = data;
    if (data.info().kind != ValueKind::counts) {
        DatasetInfo info = data.info();
        info.kind = ValueKind::counts;
        counts = data.with_info(std::move(info));
    }
    if (scale.is_log()) {
        counts = counts.transform_rows([data, scale](RowRange range, RowBlock& block) {
            detail::invert_logarithms(data, scale, range, block);
        });
    }
    return {std::move(counts), scale};
}

} // namespace satl
