#include "console.hpp"
#include "outputs.hpp"

#include <satl/report/evaluation_report.hpp>
#include <satl/report/transfer_report.hpp>

namespace satl::cli {

void add_report(ResultFiles& files, const Result& result, const Dataset& cells,
                const Context& context) {
    files.add_text("report.html",
                   transfer_report(result, cells, context, get_invocation().settings));
}

void add_report(ResultFiles& files, const Evaluation& evaluation) {
    files.add_text("report.html", evaluation_report(evaluation, get_invocation().settings));
}

} // namespace satl::cli
