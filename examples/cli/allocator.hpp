#pragma once

#include <satl/core/context.hpp>

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

// When glibc's allocator returns freed memory to the kernel.
namespace satl::cli {

/// Freed blocks of rows are reused at once; returning them costs a fifth of a short run.
inline void configure_allocator() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

/// Returns them before and after a pass over many cells, whose results need the memory.
inline void release_free_memory([[maybe_unused]] const Progress& progress) {
#ifdef __GLIBC__
    constexpr int min_task_count = 1000;
    if (progress.total >= min_task_count &&
        (progress.done < 2 || progress.done == progress.total)) {
        malloc_trim(0);
    }
#endif
}

} // namespace satl::cli
