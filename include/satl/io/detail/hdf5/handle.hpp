#pragma once

#include <hdf5.h>
#include <lzf.h>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace satl::detail::h5 {

/// h5py's own compression. The third parameter is the size of a chunk.
inline constexpr H5Z_filter_t lzf_filter = 32000;

inline std::size_t decode_lzf(unsigned flags, std::size_t parameter_count,
                              const unsigned* parameters, std::size_t bytes, std::size_t* capacity,
                              void** buffer) {
    if ((flags & H5Z_FLAG_REVERSE) == 0 || parameter_count < 3 || bytes == 0) {
        return 0;
    }
    // h5py records a reference to a string as 8 bytes, where the file holds 16.
    const std::size_t max_size = 2 * std::size_t{parameters[2]};
    void* decoded = H5allocate_memory(max_size, false);
    const std::size_t size =
        decoded != nullptr ? lzf_decompress(*buffer, bytes, decoded, max_size) : 0;
    if (size > 0) {
        std::swap(*buffer, decoded);
        *capacity = max_size;
    }
    H5free_memory(decoded);
    return size;
}

/// Incremented when the host calls H5close(), which invalidates every identifier and lets HDF5
/// reuse its number.
inline std::atomic<int> library_generation = 0;

/// Creates a property list, once per generation, that only H5close() closes.
inline void watch_library_close() {
    static int watched_generation = -1;
    if (std::exchange(watched_generation, library_generation) != library_generation) {
        const auto on_close = [](const char*, std::size_t, void*) -> herr_t {
            ++library_generation;
            return 0;
        };
        char value = 0;
        H5Pinsert2(H5Pcreate(H5P_LINK_ACCESS), "satl", 1, &value, nullptr, nullptr, nullptr,
                   nullptr, nullptr, on_close);
    }
}

/// Held around every use of HDF5, which is not thread-safe. It also keeps HDF5 from
/// printing its errors, and restores the host's handler afterwards.
class Lock {
public:
    Lock() : lock_(std::adopt_lock, acquire()) {
        H5Eget_auto2(H5E_DEFAULT, &handler_, &handler_data_);
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
        watch_library_close();
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { H5Eset_auto2(H5E_DEFAULT, handler_, handler_data_); }

private:
    /// Spins before it blocks, since reading a chunk is faster than a context switch.
    static std::recursive_mutex& acquire() {
        static std::recursive_mutex mutex;
        for (int attempt = 0; attempt < 500; ++attempt) {
            if (mutex.try_lock()) {
                return mutex;
            }
            std::this_thread::yield();
        }
        mutex.lock();
        return mutex;
    }

    std::scoped_lock<std::recursive_mutex> lock_;
    H5E_auto2_t handler_ = nullptr;
    void* handler_data_ = nullptr;
};

inline void register_lzf() {
    const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, lzf_filter, 0, 1, "lzf", nullptr, nullptr, decode_lzf};
    if (H5Zfilter_avail(lzf_filter) <= 0) {
        H5Zregister(&lzf);
    }
}

/// HDF5 1.10 leaks what it read of a damaged file, and prints a long report of that at exit.
inline void suppress_errors_at_exit() {
    [[maybe_unused]] static const int once =
        std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
}

/// The innermost cause of the call that has just failed.
[[nodiscard]] inline std::string get_last_error() {
    std::string cause = "no cause given";
    const auto store_innermost_error = [](unsigned depth, const H5E_error2_t* error,
                                          void* text) -> herr_t {
        if (depth == 0 && error->desc != nullptr) {
            *static_cast<std::string*>(text) = error->desc;
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, store_innermost_error, &cause);
    return cause.substr(0, cause.find_first_of(":\n"));
}

/// Shares an HDF5 identifier of any kind.
class Handle {
public:
    // NOLINTNEXTLINE(google-explicit-constructor)
    Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
    Handle(const Handle& other) : id_(other.id_), generation_(other.generation_) {
        change_reference_count(H5Iinc_ref);
    }
    Handle(Handle&& other) noexcept
        : id_(std::exchange(other.id_, H5I_INVALID_HID)), generation_(other.generation_) {}
    Handle& operator=(Handle other) noexcept {
        std::swap(id_, other.id_);
        std::swap(generation_, other.generation_);
        return *this;
    }
    ~Handle() { change_reference_count(H5Idec_ref); }

    operator hid_t() const { return id_; } // NOLINT(google-explicit-constructor)

    /// Whether H5close() has invalidated the identifier.
    [[nodiscard]] bool is_stale() const { return generation_ != library_generation; }

private:
    void change_reference_count(int (*change)(hid_t)) const {
        if (id_ >= 0 && !is_stale()) {
            const Lock lock;
            change(id_);
        }
    }

    hid_t id_;
    int generation_ = library_generation;
};

} // namespace satl::detail::h5
