#include <satl/io/orthologs.hpp>
#include <satl/io/text_table.hpp>

#include <utility>

namespace satl {

SATL_INLINE OrthologTable read_orthologs(const std::filesystem::path& path) {
    OrthologTable table{.origin = path.string()};
    for (TextRow& row : read_text_table(path).rows) {
        table.rows.push_back(std::move(row.fields));
    }
    return table;
}

} // namespace satl
