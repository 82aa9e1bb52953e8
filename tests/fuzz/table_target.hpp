#pragma once

#include "../io/support/temporary_directory.hpp"
#include "require.hpp"

#include <satl/io/detail/text/field_reader.hpp>
#include <satl/io/gene_sets.hpp>
#include <satl/io/read_labels.hpp>
#include <satl/io/text_table.hpp>
#include <satl/io/write_csv.hpp>

#include <format>
#include <string>
#include <string_view>

namespace satl::test {

/// Any text that is UTF-8 round-trips through a CSV file.
inline bool fuzz_round_trip(const Path& path, const std::string& text) {
    if (!is_accepted([&] { detail::require_utf8(text, "", 1); })) {
        return false;
    }
    const Names texts{text, "plain", text + text};
    write_csv(path, {{{"cell", texts}, {"row", Integers{1, 2, 3}}, {"label", texts}}});
    const TextTable table = read_text_table(path);
    require(table.rows.size() == 4, "as many rows as were written");
    for (Index i = 0; i < 3; ++i) {
        require(table.rows[i + 1].fields == Names{texts[i], std::format("{}", i + 1), texts[i]},
                "the written fields");
    }
    return true;
}

/// The readers of labels and gene sets. The first byte chooses one. Returns whether the input was
/// accepted.
inline bool fuzz_table_readers(std::string_view input) {
    static TemporaryDirectory directory;
    static const CellFile cells{
        .data = Dataset(Matrix(Matrix::Ones(4, 1)), {.cells = {"a", "b", "b", "1"}}),
        .columns = {{"sample", {"s", "s", "t", "t"}}}};
    static const Path annotations = directory.write(
        "genes.gaf", "!\ndb\tP1\tA\t\tGO:2\tref\tIDA\t\tP\t\t\tgene\ttaxon:1\t20200101\tdb\t\t\n");
    static const Ontology ontology = read_obo(
        directory.write("terms.obo", "[Term]\nid: GO:1\n\n[Term]\nid: GO:2\nis_a: GO:1\n"));
    if (input.empty()) {
        return false;
    }
    const Path path = directory.write("table.txt", input.substr(1));
    switch (input[0]) {
    case 'w':
        return fuzz_round_trip(path, std::string(input.substr(1)));
    case 'm':
        return is_accepted([&] { return read_label_map(path); });
    case 'o':
        return is_accepted([&] { return read_gene_sets(annotations, read_obo(path)); });
    case 'g':
        return is_accepted([&] { return read_gene_sets(path, ontology); });
    default:
        const LabelRequest request{.from = path,
                                   .column = input[0] == 'n' ? "kind" : "",
                                   .clusters =
                                       input[0] == 'c' ? Labels{"0", "1", "1", ""} : Labels{}};
        return is_accepted(
            [&] { require(read_labels(cells, request).size() == 4, "a label for each cell"); });
    }
}

} // namespace satl::test
