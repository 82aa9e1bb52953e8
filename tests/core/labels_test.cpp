#include "support/test.hpp"

#include <satl/core/labels.hpp>

using namespace satl;

TEST_CASE("placeholders in any case are unlabelled, and never a category") {
    const Categories categories = encode_categories(
        {"beta", "NA", "alpha", "", "Unknown", "nan", "beta", "UNASSIGNED", "unlabelled", " "});
    CHECK(categories.names == Names{"alpha", "beta"});
    CHECK(categories.codes == Codes{1, -1, 0, -1, -1, -1, 1, -1, -1, -1});
    for (const std::string label :
         {"Undefined", "unannotated", "unclassified cell", "Not_Assigned", "not applicable", "n.a.",
          "#N/A", "unknown cell type", "-1", "-1.0", "-", "?", "."}) {
        CAPTURE(label);
        CHECK(is_unlabelled(label));
    }
    for (const std::string label : {"0", "1", "-11", "null cell", "unknown 2", "Na+", "notochord",
                                    "undifferentiated", "cell"}) {
        CAPTURE(label);
        CHECK_FALSE(is_unlabelled(label));
    }
}

TEST_CASE("two labels have the same key exactly if they are spellings of one type") {
    const std::vector<Names> types{
        {"T cell", "t_cell", "T-cell", "T.cell", "Tcell", " T\u00a0cell ", "T - cell",
         "T cell\u200b"},
        {"T cell CD8"},
        {"T cell CD8-", "T_cell_CD8-", "T cell CD8\u2212", "T cell CD8 -"},
        {"T cell CD8+"},
        {"CD8 T", "CD8-T"},
        {"CD8- T", "CD8-_T"},
        {"CD4-CD8+", "CD4- CD8+"},
        {"CD4 CD8+"},
        {"neuron_1_2", "neuron 1 2", "Neuron1-2"},
        {"neuron_12", "neuron12"},
        {"neuron 1.2"},
        {"0", "0.0", "0.00"},
        {"1", "1.0"},
        {"-1", "-1.0"},
        {"10"},
        {"1.1"},
        {"1.10"}};
    for (const Names& first_type : types) {
        for (const Names& second_type : types) {
            for (const std::string& spelling : second_type) {
                CAPTURE(first_type.front());
                CAPTURE(spelling);
                CHECK((make_label_key(first_type.front()) == make_label_key(spelling)) ==
                      (&first_type == &second_type));
            }
        }
    }
}
