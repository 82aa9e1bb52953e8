#pragma once

#include "arguments.hpp"

#include <satl/io/read_labels.hpp>
#include <satl/pipeline/species.hpp>

namespace satl::cli {

struct Input {
    CellFile file;
    Species species;
    Paths paths{};                    ///< Of every file that was read for it.
    LabelMap unused_label_map_rows{}; ///< The rows that match none of its labels.
};

/// Reads data sets with their annotations. Several threads may share it.
class InputReader {
public:
    InputReader() = default;
    explicit InputReader(const FitArguments& arguments);

    /// Without labels.
    [[nodiscard]] Input read_cells(const InputArguments& arguments, const Context& context) const;
    [[nodiscard]] Input read_labelled_input(const InputArguments& arguments,
                                            const Context& context) const;
    /// The column of this name in any letter case; empty if there is none.
    static Labels read_optional_column(const CellFile& file, std::string_view name);

private:
    [[nodiscard]] ReadOptions resolve_read_options(const InputArguments& arguments) const;
    /// Without labels and batches.
    [[nodiscard]] Input open_input(const InputArguments& arguments, const Context& context) const;

    ReadOptions defaults_{};
    LabelMapping label_mapping_{};
    LabelMap label_map_rows_{};
};

/// Notes the rows of the label map that match no label of either species.
void note_unused_label_map_rows(const Input& source, const Input& target, const Context& context);

} // namespace satl::cli
