#pragma once

#include <satl/core/detail/cpu_count.hpp>
#include <satl/core/error.hpp>
#include <satl/core/types.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <format>
#include <fstream>
#include <limits>
#include <string>
#include <string_view>

namespace satl::detail {

inline constexpr Index max_cell_count = 50'000'000;
inline constexpr Index max_gene_count = 5'000'000;
inline constexpr Index max_table_column_count = 5'000'000;
inline constexpr std::size_t max_line_bytes = std::size_t{128} << 20U;
inline constexpr std::size_t max_table_bytes = std::size_t{1} << 30U;

/// No deflate or LZF stream expands further, so a file that declares more is corrupt.
inline constexpr double max_compression_ratio = 1100;

[[nodiscard]] inline std::string format_byte_size(double bytes) {
    return bytes < 1e9 ? std::format("{:.1f}", bytes / 1e6) + " MB"
                       : std::format("{:.1f}", bytes / 1e9) + " GB";
}

inline void require_shape(std::string_view origin, Index cells, Index genes) {
    if (cells < 0 || genes < 0 || cells > max_cell_count || genes > max_gene_count) {
        throw InputError(
            "{} declares {} cells and {} genes; the limits are {} and {}. Split the file", origin,
            cells, genes, max_cell_count, max_gene_count);
    }
}

/// The lowest memory limit of the process's cgroups (v1 or v2) and their ancestors, or infinity.
/// `root` is the prefix of /proc and /sys.
[[nodiscard]] inline double read_cgroup_memory_limit(const std::string& root = "") {
    double limit = std::numeric_limits<double>::infinity();
    for (const std::string& directory : list_cgroup_directories("memory", root)) {
        for (const char* const file : {"/memory.max", "/memory.limit_in_bytes"}) {
            if (double bytes = 0; std::ifstream(directory + file) >> bytes) {
                limit = std::min(limit, bytes);
            }
        }
    }
    return limit;
}

/// The minimum of the physical memory, the cgroup limit and RLIMIT_AS, in bytes.
[[nodiscard]] inline double get_memory_limit() {
    double bytes = std::min(static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                                static_cast<double>(sysconf(_SC_PAGE_SIZE)),
                            read_cgroup_memory_limit());
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
        bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
    return bytes;
}

/// Throws as soon as the estimated size of an in-memory matrix exceeds the limit.
class MemoryBudget {
public:
    MemoryBudget(std::string_view origin, std::int64_t limit)
        : origin_(origin), limit_(limit > 0 ? static_cast<double>(limit) : get_memory_limit() / 2) {
    }

    void require(double bytes) const {
        if (bytes > limit_) {
            throw InputError("{} needs about {} of memory, and the limit is {}. Save it as .h5ad "
                             "with a CSR matrix, which is streamed from disk (in Python: adata.X = "
                             "scipy.sparse.csr_matrix(adata.X))",
                             origin_, format_byte_size(bytes), format_byte_size(limit_));
        }
    }

    /// Adds `bytes`, and extrapolates the total from `fraction_read` of the input.
    void add_usage(std::size_t bytes, double fraction_read) {
        used_bytes_ += static_cast<double>(bytes);
        // No extrapolation below 2% of the limit: the start of a file may be unrepresentative.
        require(used_bytes_ > limit_ / 50 ? used_bytes_ / std::max(fraction_read, 1e-9)
                                          : used_bytes_);
    }

private:
    std::string origin_;
    double limit_;
    double used_bytes_ = 0;
};

} // namespace satl::detail
