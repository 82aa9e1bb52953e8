#include <satl/preprocess/row_cache.hpp>

#include <satl/core/detail/packed_rows.hpp>

#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <utility>

namespace satl {

namespace detail {

class CachedRows {
public:
    static constexpr bool holds_validated_rows = true;

    CachedRows(Dataset data, Indices cells, std::size_t max_bytes)
        : data_(std::move(data)), cells_(std::move(cells)), cache_(std::make_shared<Cache>()) {
        cache_->remaining_bytes = max_bytes;
    }

    [[nodiscard]] Index rows() const { return std::ssize(cells_); }
    [[nodiscard]] Index cols() const { return data_.gene_count(); }

    void read_rows(RowRange range, RowBlock& block) const {
        RowBlock run;
        for (Index row = range.first; row < range.end();) {
            if (const PackedRows* const cached = find_row(row)) {
                cached->read_rows({0, 1}, block);
                ++row;
                continue;
            }
            RowRange uncached_rows{cells_[row], 1};
            while (row + uncached_rows.count < range.end() &&
                   cells_[row + uncached_rows.count] == uncached_rows.end() &&
                   find_row(row + uncached_rows.count) == nullptr) {
                ++uncached_rows.count;
            }
            data_.read(uncached_rows, run);
            block.add_rows(std::span(std::as_const(run.offsets)), run.columns.data(),
                           run.values.data());
            insert_rows(row, run);
            row += uncached_rows.count;
        }
    }

private:
    struct Cache {
        std::mutex mutex;
        std::unordered_map<Index, PackedRows> rows; ///< Never erased, so pointers stay valid.
        std::size_t remaining_bytes = 0;
    };

    [[nodiscard]] const PackedRows* find_row(Index row) const {
        const std::scoped_lock lock(cache_->mutex);
        const auto entry = cache_->rows.find(row);
        return entry == cache_->rows.end() ? nullptr : &entry->second;
    }

    void insert_rows(Index first_row, const RowBlock& run) const {
        for (Index i = 0; i < run.rows(); ++i) {
            PackedRows packed_rows(run.row(i));
            const std::size_t bytes = packed_rows.bytes();
            const std::scoped_lock lock(cache_->mutex);
            if (bytes > cache_->remaining_bytes) {
                return;
            }
            if (cache_->rows.try_emplace(first_row + i, std::move(packed_rows)).second) {
                cache_->remaining_bytes -= bytes;
            }
        }
    }

    Dataset data_;
    Indices cells_;
    std::shared_ptr<Cache> cache_;
};

} // namespace detail

SATL_INLINE Dataset cache_rows(const Dataset& data, Indices cells, std::size_t max_bytes) {
    const DatasetInfo& info = data.info();
    for (const Index cell : cells) {
        if (cell < 0 || cell >= data.cell_count()) {
            throw InputError("{} has no cell at index {}", info.origin, cell);
        }
    }
    return {detail::CachedRows(data, std::move(cells), max_bytes),
            {.genes = info.genes,
             .kind = info.kind,
             .origin = info.origin,
             .is_peak_matrix = info.is_peak_matrix}};
}

} // namespace satl
