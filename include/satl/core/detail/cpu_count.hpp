#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace satl::detail {

/// The directories of this process's cgroups and of all their ancestors, in the v2 hierarchy and
/// in the v1 hierarchy of `controller`. `root` is the prefix of /proc and /sys.
[[nodiscard]] inline std::vector<std::string> list_cgroup_directories(const std::string& controller,
                                                                      const std::string& root) {
    std::vector<std::string> directories;
    const std::string cgroup_root = root + "/sys/fs/cgroup/";
    std::ifstream file(root + "/proc/self/cgroup");
    for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                            std::getline(file, controllers, ':') &&
                                            std::getline(file, path);) {
        if (!controllers.empty() && !("," + controllers + ",").contains("," + controller + ",")) {
            continue;
        }
        const std::string mount = cgroup_root + controllers;
        for (; path.starts_with('/'); path.erase(path.rfind('/'))) {
            directories.push_back(mount + path);
        }
        directories.push_back(mount);
    }
    return directories;
}

/// The lowest CPU quota of those cgroups in CPUs, rounded up; the maximum of `int` without one.
[[nodiscard]] inline int read_cpu_quota(const std::string& root = "") {
    std::int64_t cpu_count = std::numeric_limits<int>::max();
    for (const std::string& directory : list_cgroup_directories("cpu", root)) {
        // Without a quota, v2 holds "max" and v1 holds -1.
        std::int64_t quota = 0;
        std::int64_t period = 0;
        if (!(std::ifstream(directory + "/cpu.max") >> quota >> period)) {
            std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
            std::ifstream(directory + "/cpu.cfs_period_us") >> period;
        }
        if (quota > 0 && period > 0) {
            cpu_count = std::min(cpu_count, (quota - 1) / period + 1);
        }
    }
    return static_cast<int>(cpu_count);
}

[[nodiscard]] inline int count_available_cpus() {
    static const int quota = read_cpu_quota();
#ifdef __linux__
    if (cpu_set_t cpus; sched_getaffinity(0, sizeof(cpus), &cpus) == 0) {
        return std::clamp(CPU_COUNT(&cpus), 1, quota);
    }
#endif
    return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, quota);
}

} // namespace satl::detail
