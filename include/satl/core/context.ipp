#include <satl/core/context.hpp>

#include <satl/core/detail/cpu_count.hpp>
#include <satl/core/detail/thread_pool.hpp>

namespace satl {

SATL_INLINE std::shared_ptr<detail::ThreadPool> detail::make_thread_pool() {
    return std::make_shared<ThreadPool>();
}

SATL_INLINE int Context::thread_count() const {
    return threads > 0 ? threads : detail::count_available_cpus();
}

SATL_INLINE Context Context::without_callbacks() const {
    return {.threads = threads, .seed = seed, .executor = executor, .thread_pool = thread_pool};
}

SATL_INLINE Context Context::single_threaded() const {
    Context context = without_callbacks();
    context.threads = 1;
    return context;
}

} // namespace satl
