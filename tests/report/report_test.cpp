#include "support/test.hpp"
#include "support/toy_model.hpp"

#include <satl/report/evaluation_report.hpp>
#include <satl/report/transfer_report.hpp>

#include <nlohmann/json.hpp>

namespace report_test {
using namespace satl;
using Json = nlohmann::json;

/// Parses the embedded JSON, which ends at the first "<".
Json parse_page_data(const std::string& page) {
    constexpr std::string_view start_tag = "type=\"application/json\">";
    const std::size_t first = page.find(start_tag) + start_tag.size();
    return Json::parse(page.substr(first, page.find('<', first) - first));
}

Json make_report_data(const Model& model) {
    Result result;
    result.model = model;
    return parse_page_data(transfer_report(result, Matrix(0, 0)));
}

TEST_CASE("any text survives as data") {
    Evaluation evaluation;
    evaluation.answers = {"</script><b>", "<!--", "/* script */", "\"\\\n", "β", "cut \xce"};
    const Json parsed_names = parse_page_data(evaluation_report(evaluation))["answers"];
    evaluation.answers.back() = "cut \ufffd";
    CHECK(parsed_names.get<Names>() == evaluation.answers);
}

TEST_CASE("a missing score is null") {
    const Json data = parse_page_data(evaluation_report({.mean = Scores::of(0.5, std::nan(""))}));
    CHECK(data["mean"]["S"].get<double>() == 0.5);
    CHECK(data["mean"]["U"].is_null());
}

TEST_CASE("a marker comes with its values in every group") {
    const Json marker = make_report_data(test::toy_model())["target"]["markers"][1][0];
    CHECK(marker["gene"].get<std::string>() == "H10");
    CHECK(marker["mean"].get<Codes>() == Codes{10, 400, 10, 10});
    CHECK(marker["detection"].get<Codes>() == Codes{2, 80, 2, 2});
}

TEST_CASE("the user's embedding keeps its shape in any units") {
    for (const double unit : {1e-9, 1e9}) {
        Model model = test::toy_model();
        Matrix& embedding = model.target.sample.embedding;
        embedding.setConstant(60, 2, 7 * unit);
        embedding.row(0) += unit * Eigen::RowVector2d(4, 1);
        const Json layer = make_report_data(model)["ownMap"]["target"];
        CHECK(layer["x"][0].get<double>() == 10);
        CHECK(layer["x"][1].get<double>() == -10);
        CHECK(layer["y"][0].get<double>() == 2.5);
    }
}

TEST_CASE("a cell's confidence is rounded once") {
    Model model = test::toy_model();
    model.target.sample.confidence(0) = 0.454693;
    CHECK(make_report_data(model)["ownMap"]["target"]["confidence"][0].get<double>() == 0.45);
}

TEST_CASE("ready features have no markers and no quality figures") {
    Model model = test::toy_model();
    test::remove_gene_data(model.target);
    const Json data = make_report_data(model);
    CHECK(data["target"]["markers"].empty());
    CHECK(data["target"]["quality"].empty());
    CHECK(data["source"]["quality"].size() == 3);
    CHECK(data["commonMap"]["target"]["x"].size() == 60);
}

} // namespace report_test
