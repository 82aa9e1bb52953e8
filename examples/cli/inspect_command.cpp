#include "inputs.hpp"

#include <satl/preprocess/counts.hpp>

#include <algorithm>
#include <format>
#include <iomanip>

namespace satl::cli {
namespace {

std::string describe_values(const Dataset& data) {
    if (data.info().kind == ValueKind::features) {
        return "ready features";
    }
    try {
        return detect_scale(data).description();
    } catch (const InputError& error) {
        return std::format("not usable as expression ({})", error.what());
    }
}

void print_list(std::string_view name, const Names& names, std::size_t max_count) {
    if (!names.empty()) {
        print_line(std::format("{}: {}", name, format_list(names, max_count)));
    }
}

void print_column(const std::string& name, const Labels& values) {
    const Categories categories = encode_categories(values);
    const auto missing_count = std::ranges::count(categories.codes, no_code);
    print_line(
        std::format("column {}: {}{}{}", name, format_count(categories.count(), "value"),
                    categories.names.empty() ? "" : " (" + format_list(categories.names, 4) + ')',
                    missing_count > 0 ? std::format(", {} missing", missing_count) : ""));
}

} // namespace

void run(const InspectArguments& arguments) {
    const Context context = make_context(arguments.run);
    InputArguments request = arguments.input;
    request.read.as_stored = true;
    const CellFile file = InputReader().read_cells(request, context).file;
    const Dataset& data = file.data;
    double sum = 0;
    Index nonzero_count = 0;
    fold_blocks(
        data, context, "reading",
        [](RowRange, const RowBlock& block) {
            return std::pair{total_of({block.columns, block.values}),
                             std::ssize(block.values) - std::ranges::count(block.values, 0.0)};
        },
        [&](const std::pair<double, Index>& part) {
            sum += part.first;
            nonzero_count += part.second;
        });

    print_line("format: " + file.format);
    print_line(std::format("cells: {}", data.cell_count()));
    print_line(std::format("genes: {}", data.gene_count()));
    print_line(std::format("sum: {:.15g}", sum));
    print_line(std::format("nonzeros: {}", nonzero_count));
    print_line("values: " + (nonzero_count == 0 ? "none" : describe_values(data)));
    print_list("cell names", data.info().cells, 3);
    print_list("gene names", data.info().genes, 3);
    print_list("gene ids", file.gene_ids, 3);
    print_list("layers", file.layers, 20);
    print_list("obsm", file.embeddings, 20);
    for (const std::string& name : file.column_names()) {
        try {
            print_column(name, file.column(name));
        } catch (const InputError& error) {
            print_line(std::format("column {}: not readable ({})", name, error.what()));
        }
    }
}

} // namespace satl::cli
