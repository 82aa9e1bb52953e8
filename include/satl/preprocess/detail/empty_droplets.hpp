#pragma once

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace satl::detail {

/// Per number of detected genes, how many barcodes have it.
inline std::vector<double> count_frequencies(const std::vector<double>& detected) {
    std::vector<double> frequencies;
    for (const double genes : detected) {
        if (!is_finite(genes) || genes < 0 || genes > std::numeric_limits<std::int32_t>::max()) {
            throw InputError("`detected` must hold numbers of genes, got {}", genes);
        }
        const auto gene_count = static_cast<std::size_t>(genes);
        if (gene_count >= frequencies.size()) {
            frequencies.resize(gene_count + 1);
        }
        ++frequencies[gene_count];
    }
    return frequencies;
}

/// The median number of detected genes among barcodes with at least `min_genes`, weighted by its
/// square, so that a majority of empty droplets does not move it. 0 if there is no such barcode.
inline double compute_typical_gene_count(std::span<const double> frequencies, double min_genes) {
    const auto first = static_cast<Index>(std::ceil(min_genes));
    const auto get_weight = [&](Index genes) {
        return frequencies[genes] * static_cast<double>(genes * genes);
    };
    double remaining_weight = 0;
    for (Index genes = first; genes < std::ssize(frequencies); ++genes) {
        remaining_weight += get_weight(genes) / 2;
    }
    for (Index genes = first; genes < std::ssize(frequencies); ++genes) {
        remaining_weight -= get_weight(genes);
        if (remaining_weight <= 0) {
            return static_cast<double>(genes);
        }
    }
    return 0;
}

/// Barcodes by log detected genes, in bins of a quarter octave. The offset keeps the first bins
/// wider than one gene.
class GeneCountHistogram {
public:
    explicit GeneCountHistogram(std::span<const double> frequencies) {
        for (Index genes = 0; genes < std::ssize(frequencies); ++genes) {
            counts_.resize(find_bin(static_cast<double>(genes)) + 1);
            counts_.back() += genes > 0 ? frequencies[genes] : 0;
        }
    }

    [[nodiscard]] static Index find_bin(double genes) {
        return static_cast<Index>(bins_per_octave * std::log2(1 + genes / offset));
    }
    [[nodiscard]] static double get_lower_edge(Index bin) {
        return offset * (std::exp2(static_cast<double>(bin) / bins_per_octave) - 1);
    }

    [[nodiscard]] Index size() const { return std::ssize(counts_); }
    [[nodiscard]] double operator[](Index bin) const { return counts_[bin]; }

    /// The fullest bin in [first, end).
    [[nodiscard]] Index find_mode(Index first, Index end) const {
        return std::max_element(counts_.begin() + first, counts_.begin() + end) - counts_.begin();
    }

    /// The emptiest bin from `first` on, and of several the nearest to `start`. Past `start`, the
    /// search stops at `last`, or where the counts rise by more than their Poisson noise.
    [[nodiscard]] Index find_minimum(Index first, Index start, Index last) const {
        Index minimum = start;
        for (Index bin = start + 1;
             bin <= last && counts_[bin] <= counts_[minimum] + 3 * std::sqrt(counts_[minimum] + 1);
             ++bin) {
            minimum = counts_[bin] < counts_[minimum] ? bin : minimum;
        }
        for (Index bin = start - 1; bin >= first; --bin) {
            minimum = counts_[bin] < counts_[minimum] ? bin : minimum;
        }
        return minimum;
    }

private:
    static constexpr double bins_per_octave = 4;
    static constexpr double offset = 8;

    std::vector<double> counts_;
};

/// The number of detected genes below which a barcode is an empty droplet; 0 if there are none.
/// Droplets form a mode of their own below `min_genes` and far below the `typical` cell, or they
/// are a large majority. The lower tail of a single mode consists of cells.
inline double find_droplet_limit(std::span<const double> frequencies, double typical,
                                 double min_genes) {
    constexpr double max_trough_ratio = 0.25;
    const double initial_limit = std::min(min_genes, typical / 5);
    const Index start = GeneCountHistogram::find_bin(initial_limit);
    if (start == 0) {
        return 0;
    }
    const GeneCountHistogram histogram(frequencies);
    const Index first_cell_bin = GeneCountHistogram::find_bin(typical / 2);
    const Index droplet_mode = histogram.find_mode(0, start);
    const Index cell_mode = histogram.find_mode(first_cell_bin, histogram.size());
    const Index minimum_bin = histogram.find_minimum(droplet_mode, start, first_cell_bin);
    // A few barcodes above an empty trough are within its Poisson noise, and are no mode.
    const bool is_significant = histogram[droplet_mode] >
                                histogram[minimum_bin] + 3 * std::sqrt(histogram[minimum_bin] + 1);
    if (is_significant &&
        histogram[minimum_bin] <
            max_trough_ratio * std::min(histogram[droplet_mode], histogram[cell_mode])) {
        return GeneCountHistogram::get_lower_edge(minimum_bin);
    }
    const auto limit = frequencies.begin() + static_cast<Index>(std::ceil(initial_limit));
    const double low_count = std::accumulate(frequencies.begin(), limit, 0.0);
    return low_count > 2 * std::accumulate(limit, frequencies.end(), 0.0) ? initial_limit : 0;
}

} // namespace satl::detail
