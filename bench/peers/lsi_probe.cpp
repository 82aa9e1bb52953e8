// satl's side of compare_lsi.py: writes the LSI features of a file, and the CPU seconds they took.
// Usage: satl_lsi_probe COUNTS OUTPUT.h5
#include <satl/io/archive_file.hpp>
#include <satl/io/read_cells.hpp>
#include <satl/project/lsi.hpp>

#include <ctime>
#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
    const satl::Names paths(argv + 1, argv + argc);
    const satl::Dataset data = satl::read_cells(paths.at(0)).data;
    const satl::Context context{.threads = 1};
    const std::clock_t start_time = std::clock();
    satl::Archive archive;
    archive.put("features", satl::Lsi{.min_cells = 1}.fit(data, context).transform(data, context));
    archive.put_number("seconds", static_cast<double>(std::clock() - start_time) / CLOCKS_PER_SEC);
    satl::write_archive(paths.at(1), archive);
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
