#include <satl/io/write_file.hpp>

#include <satl/io/detail/output/file_writer.hpp>

namespace satl {

SATL_INLINE void write_file(const std::filesystem::path& path, std::string_view bytes) {
    detail::FileWriter file(path);
    file.write(bytes);
    file.commit();
}

} // namespace satl
