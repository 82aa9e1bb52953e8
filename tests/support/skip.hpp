#pragma once

namespace satl::test {

/// If set, and no test failed, main returns the exit code that CTest reports as skipped.
inline bool has_skipped_test = false; // NOLINT(*-avoid-non-const-global-variables)

} // namespace satl::test
