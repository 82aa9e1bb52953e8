#include <satl/report/evaluation_report.hpp>

#include <satl/report/detail/page.hpp>

namespace satl {

SATL_INLINE std::string evaluation_report(const Evaluation& evaluation,
                                          const std::map<std::string, std::string>& run_options) {
    using detail::to_json_rows;
    const Scores& mean = evaluation.mean;
    return detail::render_page({{"mean", {{"S", mean.seen}, {"U", mean.unseen}, {"H", mean.h}}},
                                {"options", run_options},
                                {"types", to_json_rows(make_type_score_table(evaluation))},
                                {"splits", to_json_rows(make_split_table(evaluation))},
                                {"answers", evaluation.answers},
                                {"seen", to_json_rows(evaluation.seen_confusion)},
                                {"masked", to_json_rows(evaluation.masked_confusion)}},
                               {report_assets::evaluation_js});
}

} // namespace satl
