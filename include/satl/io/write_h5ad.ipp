#include <satl/io/write_h5ad.hpp>

#include <satl/core/error.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/parallel.hpp>
#include <satl/io/detail/hdf5/file_image.hpp>
#include <satl/io/detail/output/table_shape.hpp>
#include <satl/io/detail/unicode.hpp>
#include <satl/io/name_index.hpp>

#include <array>
#include <cstdint>
#include <format>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

namespace satl {

namespace detail {

/// Duplicates get the suffixes -1, -2, … as in anndata's obs_names_make_unique. Empty without any.
[[nodiscard]] inline Names make_names_unique(const Names& names) {
    const NameIndex original_names(names);
    const Indices duplicates = original_names.find_duplicates();
    std::unordered_map<std::string_view, Index> suffixes;
    Names unique = duplicates.empty() ? Names{} : names;
    for (const Index i : duplicates) {
        do {
            unique[i] = std::format("{}-{}", names[i], ++suffixes[names[i]]);
        } while (original_names.contains(unique[i]));
    }
    return unique;
}

/// The elements of the AnnData format, in the versions that anndata 0.8 and later read.
class AnnDataWriter {
public:
    explicit AnnDataWriter(const h5::FileImage& file)
        : file_(file), string_type_(file.create_string_type(H5T_VARIABLE)) {}

    void set_encoding(hid_t element, const char* encoding, const char* version = "0.2.0") const {
        file_.add_attribute(element, "encoding-type", string_type_, {}, &encoding);
        file_.add_attribute(element, "encoding-version", string_type_, {}, &version);
    }

    void add_frame(const std::string& name, const Names& index,
                   std::span<const Table::Column> columns) const {
        const h5::Handle frame = file_.add_group(file_.root(), name);
        set_encoding(frame, "dataframe");
        const char* const index_name = "_index";
        file_.add_attribute(frame, index_name, string_type_, {}, &index_name);
        add_strings(frame, index_name, index);
        std::vector<const char*> order;
        for (const Table::Column& column : columns) {
            order.push_back(column.name.c_str());
            std::visit([&](const auto& values) { add_column(frame, column.name, values); },
                       column.values);
        }
        file_.add_attribute(frame, "column-order", string_type_, {std::ssize(order)}, order.data());
    }

    void add_array(hid_t parent, const std::string& name, hid_t type, const Indices& shape,
                   const void* values) const {
        set_encoding(file_.add_dataset(parent, name, type, shape, values), "array");
    }

    /// Writes obsm[name], and its column names to uns.
    void add_lazy_matrix(const std::string& name, const LazyMatrix& matrix, Index row_count) const {
        const auto require_success = [&](bool is_success) {
            if (!is_success) {
                throw OutputError("can't write '{}' to an .h5ad file", name);
            }
        };
        const Index column_count = std::ssize(matrix.columns);
        const Blocks blocks{row_count, 1024};
        const std::array<hsize_t, 2> shape{static_cast<hsize_t>(row_count), matrix.columns.size()};
        const h5::Handle properties = H5Pcreate(H5P_DATASET_CREATE);
        require_success(H5Pset_obj_track_times(properties, false) >= 0);
        if (row_count * column_count > matrix.max_uncompressed_values) {
            const std::array<hsize_t, 2> chunk{static_cast<hsize_t>(blocks[0].count), shape[1]};
            require_success(H5Pset_chunk(properties, 2, chunk.data()) >= 0 &&
                            H5Pset_deflate(properties, 1) >= 0);
        }
        const h5::Handle file_space = H5Screate_simple(2, shape.data(), nullptr);
        const h5::Handle dataset =
            H5Dcreate2(file_.root(), ("obsm/" + name).c_str(), H5T_NATIVE_FLOAT, file_space,
                       H5P_DEFAULT, properties, H5P_DEFAULT);
        for (Index block = 0; block < blocks.count(); ++block) {
            const RowRange range = blocks[block];
            const Matrix rows = matrix.compute_rows(range);
            if (rows.rows() != range.count || rows.cols() != column_count) {
                throw OutputError("a block of '{}' must be {} x {}, got {} x {}", name, range.count,
                                  column_count, rows.rows(), rows.cols());
            }
            const std::vector<float> values(rows.data(), rows.data() + rows.size());
            const std::array<hsize_t, 2> start{static_cast<hsize_t>(range.first), 0};
            const std::array<hsize_t, 2> count{static_cast<hsize_t>(range.count), shape[1]};
            const h5::Handle memory_space = H5Screate_simple(2, count.data(), nullptr);
            require_success(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, start.data(), nullptr,
                                                count.data(), nullptr) >= 0 &&
                            H5Dwrite(dataset, H5T_NATIVE_FLOAT, memory_space, file_space,
                                     H5P_DEFAULT, values.data()) >= 0);
        }
        set_encoding(dataset, "array");
        add_strings(file_.root(), "uns/" + name + "_columns", matrix.columns);
    }

    /// A sparse matrix without columns.
    void add_empty_matrix(const std::string& name, Index row_count) const {
        const h5::Handle matrix = file_.add_group(file_.root(), name);
        set_encoding(matrix, "csr_matrix", "0.1.0");
        const Integers shape{row_count, 0};
        file_.add_attribute(matrix, "shape", H5T_NATIVE_INT64, {2}, shape.data());
        const std::vector<std::int32_t> offsets(row_count + 1);
        file_.add_dataset(matrix, "indptr", H5T_NATIVE_INT32, {row_count + 1}, offsets.data());
        file_.add_dataset(matrix, "indices", H5T_NATIVE_INT32, {0}, nullptr);
        file_.add_dataset(matrix, "data", H5T_NATIVE_DOUBLE, {0}, nullptr);
    }

    /// A dictionary of scalar strings.
    void add_dictionary(const std::string& name,
                        const std::map<std::string, std::string>& entries = {}) const {
        const h5::Handle group = file_.add_group(file_.root(), name);
        set_encoding(group, "dict", "0.1.0");
        for (const auto& [key, value] : entries) {
            const char* const pointer = to_c_string(value);
            set_encoding(
                file_.add_dataset(group, key, string_type_, {}, static_cast<const void*>(&pointer)),
                "string");
        }
    }

private:
    /// anndata can't open a file with a string that is not UTF-8.
    static const char* to_c_string(const std::string& text) {
        if (!normalize_unicode(text)) {
            throw OutputError("can't write {:?} to an .h5ad file: it is not valid UTF-8", text);
        }
        return text.c_str();
    }

    void add_strings(hid_t parent, const std::string& name, const Names& texts) const {
        std::vector<const char*> pointers;
        pointers.reserve(texts.size());
        for (const std::string& text : texts) {
            pointers.push_back(to_c_string(text));
        }
        set_encoding(
            file_.add_dataset(parent, name, string_type_, {std::ssize(texts)}, pointers.data()),
            "string-array");
    }

    void add_column(hid_t frame, const std::string& name, const Numbers& values) const {
        add_array(frame, name, H5T_NATIVE_DOUBLE, {std::ssize(values)}, values.data());
    }

    void add_column(hid_t frame, const std::string& name, const Integers& values) const {
        add_array(frame, name, H5T_NATIVE_INT64, {std::ssize(values)}, values.data());
    }

    void add_column(hid_t frame, const std::string& name, const Names& values) const {
        add_column(frame, name, encode_texts(values));
    }

    void add_column(hid_t frame, const std::string& name, const Categories& values) const {
        const auto& [categories, codes] = values;
        const h5::Handle column = file_.add_group(frame, name);
        set_encoding(column, "categorical");
        const h5::Handle boolean = H5Tenum_create(H5T_NATIVE_INT8);
        const std::int8_t false_value = 0;
        const std::int8_t true_value = 1;
        H5Tenum_insert(boolean, "FALSE", &false_value);
        H5Tenum_insert(boolean, "TRUE", &true_value);
        file_.add_attribute(column, "ordered", boolean, {}, &false_value);
        add_strings(column, "categories", categories);
        add_array(column, "codes", H5T_NATIVE_INT, {std::ssize(codes)}, codes.data());
    }

    const h5::FileImage& file_;
    h5::Handle string_type_;
};

} // namespace detail

SATL_INLINE void write_h5ad(const std::filesystem::path& path, const Table& obs,
                            const std::map<std::string, Matrix>& obsm,
                            const std::map<std::string, std::string>& settings,
                            const std::map<std::string, LazyMatrix>& lazy_obsm) {
    detail::require_equal_columns(path, obs);
    const Names* const cells =
        obs.columns.empty() ? nullptr : std::get_if<Names>(&obs.columns.front().values);
    if (cells == nullptr) {
        throw OutputError("can't write {}: the first column must name the cells", path.string());
    }
    detail::h5::FileImage file(path, false);
    const detail::AnnDataWriter writer(file);
    writer.set_encoding(file.root(), "anndata", "0.1.0");
    const Names unique_names = detail::make_names_unique(*cells);
    writer.add_frame("obs", unique_names.empty() ? *cells : unique_names,
                     std::span(obs.columns).subspan(unique_names.empty() ? 1 : 0));
    writer.add_frame("var", {}, {});
    // zellkonverter takes the cell count from X.
    writer.add_empty_matrix("X", obs.rows());
    writer.add_dictionary("uns");
    writer.add_dictionary("uns/satl", settings);
    writer.add_dictionary("obsm");
    for (const auto& [name, matrix] : obsm) {
        if (matrix.rows() != obs.rows()) {
            throw OutputError("can't write {}: '{}' has {} for {}", path.string(), name,
                              format_count(matrix.rows(), "row"), format_count(obs.rows(), "cell"));
        }
        writer.add_array(file.root(), "obsm/" + name, H5T_NATIVE_DOUBLE,
                         {matrix.rows(), matrix.cols()}, matrix.data());
    }
    for (const auto& [name, matrix] : lazy_obsm) {
        writer.add_lazy_matrix(name, matrix, obs.rows());
    }
    file.save();
}

} // namespace satl
