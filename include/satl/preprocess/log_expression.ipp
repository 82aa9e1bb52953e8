#include <satl/preprocess/log_expression.hpp>

#include <satl/core/detail/compaction.hpp>
#include <satl/preprocess/detail/count_scan.hpp>
#include <satl/preprocess/resolve_input.hpp>

namespace satl {

namespace detail {

/// Rows of counts as log(1 + scaled counts) of the chosen genes, in their order.
class LogRows {
public:
    static constexpr bool holds_validated_rows = true;

    LogRows(Dataset counts, const GeneMatch& match, const Indices& chosen, double total)
        : counts_(std::move(counts)), slot_count_(static_cast<std::int32_t>(chosen.size())),
          total_(total) {
        std::vector<std::int32_t> slot_of_gene(match.columns_per_gene.size(), get_ignored_slot());
        for (std::int32_t slot = 0; slot < slot_count_; ++slot) {
            slot_of_gene[chosen[slot]] = slot;
        }
        for (const std::int32_t gene : match.gene_of_column) {
            slots_.push_back(gene < 0 ? get_unmatched_slot() : slot_of_gene[gene]);
            flags_.push_back(static_cast<std::uint8_t>(slots_.back() != get_ignored_slot()));
        }
    }

    [[nodiscard]] Index rows() const { return counts_.cell_count(); }
    [[nodiscard]] Index cols() const { return slot_count_; }
    [[nodiscard]] Index min_block_rows() const {
        return std::max<Index>(64, counts_.min_block_rows());
    }

    void read_rows(RowRange range, RowBlock& block) const {
        const Index capacity = slot_count_ + 2;
        Buffers buffers{.slots = std::vector<std::int32_t>(capacity + bit_group_size),
                        .counts = std::vector<double>(capacity),
                        .bitmap = std::vector<std::uint64_t>(capacity / 64 + 1),
                        .logs = std::vector<float>(capacity + Lanes::SizeAtCompileTime)};
        scan_counts(counts_, range, flags_, [&](Index, SparseRow row, const CountSummary& summary) {
            scatter_row(row, buffers);
            const double unmatched_count = std::exchange(buffers.counts[get_unmatched_slot()], 0);
            append_logs(total_ / (summary.total - unmatched_count), buffers, block);
        });
    }

private:
    using Lanes = Eigen::Array<float, 8, 1>;

    /// Scattering a row and reading it back by bitmap orders it faster than sorting would. Between
    /// rows, `bitmap` and the `counts` of the chosen genes are zero.
    struct Buffers {
        std::vector<std::int32_t> slots{};   ///< Those of a row's entries, and later of `bitmap`.
        std::vector<double> counts{};        ///< Per slot.
        std::vector<std::uint64_t> bitmap{}; ///< Of the slots with a positive count.
        std::vector<float> logs{};
    };

    /// The chosen genes' slots are followed by one for the columns that match no gene, and one for
    /// the other genes.
    [[nodiscard]] std::int32_t get_unmatched_slot() const { return slot_count_; }
    [[nodiscard]] std::int32_t get_ignored_slot() const { return slot_count_ + 1; }

    void scatter_row(SparseRow row, Buffers& buffers) const {
        buffers.slots.resize(std::max(buffers.slots.size(), row.columns.size()));
        // The slots are looked up first, so that the addresses of the stores are known early.
        std::int32_t* const slots = buffers.slots.data();
        for (Index k = 0; k < row.size(); ++k) {
            slots[k] = slots_[row.columns[k]];
        }
        for (Index k = 0; k < row.size(); ++k) {
            const auto slot = static_cast<std::uint32_t>(slots[k]);
            buffers.counts[slot] += row.values[k];
            buffers.bitmap[slot / 64] |= static_cast<std::uint64_t>(row.values[k] > 0)
                                         << (slot % 64);
        }
    }

    void append_logs(double scale, Buffers& buffers, RowBlock& block) const {
        std::int32_t* const slots = buffers.slots.data();
        Index size = 0;
        for (std::int32_t word = 0; word < std::ssize(buffers.bitmap); ++word) {
            size += list_set_bits(std::exchange(buffers.bitmap[word], 0), word * 64, slots + size);
        }
        while (size > 0 && slots[size - 1] >= slot_count_) {
            --size;
        }
        // Vectorised in single precision. The padding gives the last entries the same rounding.
        constexpr Index group_size = Lanes::SizeAtCompileTime;
        float* const logs = buffers.logs.data();
        double* const counts = buffers.counts.data();
        for (Index k = 0; k < size; ++k) {
            logs[k] = static_cast<float>(1 + std::exchange(counts[slots[k]], 0) * scale);
        }
        std::fill_n(logs + size, group_size, 1.0F);

        for (Index k = 0; k < size; k += group_size) {
            const Lanes results = Lanes(Lanes::Map(logs + k)).log();
            Lanes::Map(logs + k) = results;
        }
        block.columns.append_range(std::span(slots, size));
        block.values.append_range(std::span(logs, size));
        block.end_row();
    }

    Dataset counts_;
    std::vector<std::int32_t> slots_; ///< Per column.
    std::vector<std::uint8_t> flags_; ///< Per column; 0 for the ignored slot.
    std::int32_t slot_count_;
    double total_;
};

SATL_INLINE Dataset make_log_view(const Dataset& data, const GeneIndex& genes,
                                  const GeneMatch& match, const Indices& chosen, double total) {
    const Dataset counts =
        data.info().kind == ValueKind::counts ? data : resolve_input(data).counts;
    return {LogRows(counts, match, chosen, total),
            {.genes = gather(genes.names, chosen),
             .kind = ValueKind::log,
             .origin = data.info().origin}};
}

} // namespace detail

SATL_INLINE Dataset log_normalize(const Dataset& data, const GeneIndex& genes,
                                  const Indices& chosen, double total) {
    return detail::make_log_view(data, genes, genes.match(data), chosen, total);
}

SATL_INLINE LogExpression LogExpression::fit(const Dataset& data, const ExpressionOptions& options,
                                             const Context& context) {
    GeneIndex genes = find_detected_genes(data, options.min_cells, context);
    const GeneMoments moments =
        compute_gene_moments(as_counts(data, genes), options.total, context);
    Indices chosen = variable_genes(moments, options.variable_genes);
    if (chosen.empty()) {
        throw InputError("{}: no gene varies between the cells, so types can't be told apart",
                         data.info().origin);
    }
    return {std::move(genes), moments.means / moments.means.sum(), std::move(chosen),
            options.total};
}

SATL_INLINE LogExpression::View LogExpression::operator()(const Dataset& data) const {
    const GeneMatch match = genes.match(data);
    // The present genes are scaled to their own share of the total, not to all of it.
    double missing_share = 0;
    for (Index gene = 0; gene < genes.size(); ++gene) {
        missing_share += match.has(gene) ? 0 : shares(gene);
    }
    return {
        detail::make_log_view(data, genes, match, chosen, total * std::max(0.0, 1 - missing_share)),
        indices_where(width(), [&](Index column) { return !match.has(chosen[column]); })};
}

SATL_INLINE Archive LogExpression::save() const {
    Archive archive;
    archive.put_group("genes", genes.save());
    archive.put("shares", Matrix(shares));
    archive.put("chosen", Integers(chosen.begin(), chosen.end()));
    archive.put_number("total", total);
    return archive;
}

SATL_INLINE LogExpression LogExpression::load(const Archive& archive) {
    GeneIndex genes = GeneIndex::load(archive.group("genes"));
    const auto& chosen = archive.get<Integers>("chosen");
    archive.require(!chosen.empty() && chosen.front() >= 0 && chosen.back() < genes.size() &&
                        std::ranges::adjacent_find(chosen, std::greater_equal<>()) == chosen.end(),
                    "chosen");
    archive.require(archive.number("total") > 0, "total");
    const RowVector shares = archive.matrix("shares", 1, genes.size());
    return {std::move(genes), shares, Indices(chosen.begin(), chosen.end()),
            archive.number("total")};
}

} // namespace satl
