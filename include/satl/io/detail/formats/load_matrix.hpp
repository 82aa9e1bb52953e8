#pragma once

#include <satl/io/detail/formats/h5ad.hpp>
#include <satl/io/detail/formats/h5mu.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/formats/loom.hpp>
#include <satl/io/detail/formats/matrix_market_directory.hpp>
#include <satl/io/detail/formats/tenx_h5.hpp>
#include <satl/io/detail/formats/text_matrix.hpp>
#include <satl/io/detail/text/text_source.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace satl::detail {

/// `function` is the R function that loads the file.
[[noreturn]] inline void throw_r_object_error(const ReadRequest& request,
                                              std::string_view function) {
    request.throw_error(
        " is an R object, which only R can read. Load it with {}, and run the export "
        "under \"Seurat objects\" in docs/files.md",
        function);
}

[[nodiscard]] inline bool is_zarr_store(const std::filesystem::path& path) {
    std::error_code error;
    return exists(path / "zarr.json", error) || exists(path / ".zgroup", error) ||
           (path.stem().extension() == ".zarr" && path.extension() == ".zip");
}

[[nodiscard]] inline LoadedMatrix load_hdf5(const ReadRequest& request) {
    const h5::Node root(request.path);
    if (root.find("mod")) {
        return load_h5mu(root, request);
    }
    if (root.find("obs")) {
        return load_h5ad(root, request);
    }
    if (root.find("row_attrs")) {
        return load_loom(root, request);
    }
    if (root.find("assays")) {
        throw_r_object_error(request, "SeuratDisk::LoadH5Seurat()");
    }
    if (list_tenx_matrices(root).empty()) {
        request.throw_error(
            " is HDF5, but not .h5ad, 10x or loom: it holds {}. Give a file of cells",
            format_list(root.members()));
    }
    return load_tenx_h5(root, request);
}

/// Detects the format from the content of the file.
[[nodiscard]] inline LoadedMatrix load_matrix(const ReadRequest& request) {
    if (is_zarr_store(request.path)) {
        request.throw_error(" is a Zarr store; convert it in Python: "
                            "anndata.read_zarr({:?}).write_h5ad(\"cells.h5ad\")",
                            request.origin());
    }
    if (std::error_code error; is_directory(request.path, error)) {
        return load_matrix_market(find_matrix_file(request), request);
    }
    if (h5::is_hdf5(InputFile(request.path))) {
        return load_hdf5(request);
    }
    TextSource source(request.path);
    const std::string_view prefix = source.get_prefix(512);
    using namespace std::string_view_literals;
    const std::string extension = to_lower_case(request.path.extension().string());
    if (prefix.starts_with("X\n\0\0\0"sv) || extension == ".rds") {
        throw_r_object_error(request, "readRDS()");
    }
    if (prefix.starts_with("RDX2\n") || prefix.starts_with("RDX3\n") || extension == ".rdata" ||
        extension == ".rda") {
        throw_r_object_error(request, "load()");
    }
    if (to_lower_case(prefix.substr(0, 20)).contains("%matrixmarket")) {
        return load_matrix_market(request.path, request);
    }
    if (prefix.starts_with("\x89HDF") || prefix.find("\0ustar"sv) == 256) {
        request.throw_error(" is a compressed HDF5 file or a tar archive; extract it first");
    }
    if (prefix.contains('\0')) {
        request.throw_error(
            " is not .h5ad, 10x, loom or a text table in UTF-8; convert it to one of those");
    }
    return TextMatrix(source, find_table(source), request).load();
}

} // namespace satl::detail
