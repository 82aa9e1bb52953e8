#include <satl/pipeline/pipeline.hpp>
#ifdef WITH_FILES
#include <satl/io/model_file.hpp>
#endif

int main() {
    const satl::Matrix source{{1, 0, 0}, {0, 1, 0}};
    const satl::Matrix target{{2, 0}, {0, 2}, {0, 3}};
    satl::Model model =
        satl::Pipeline{satl::Identity{}}.fit(source, {"a", "b"}, target, {"a", "b", ""}).model;
#ifdef WITH_FILES
    satl::save_model(model, "model.h5");
    model = satl::load_model("model.h5");
#endif
    return model.predict(target).labels == satl::Labels{"a", "b", "b"} ? 0 : 1;
}
