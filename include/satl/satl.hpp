#pragma once

// Everything that needs only Eigen and Spectra. Files and the report are in io/ and report/.
#include <satl/align/cdspp.hpp>
#include <satl/core/csr_view.hpp>
#include <satl/evaluate/evaluate.hpp>
#include <satl/evaluate/simulate.hpp>
#include <satl/explain/explain.hpp>
#include <satl/explain/overlap.hpp>
#include <satl/explain/tsne.hpp>
#include <satl/label/fit_labels.hpp>
#include <satl/label/no_pseudo_labels.hpp>
#include <satl/label/two_step.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/metrics/scores.hpp>
#include <satl/pipeline/model_archive.hpp>
#include <satl/pipeline/pipeline.hpp>
#include <satl/pipeline/preparation.hpp>
#include <satl/pipeline/tables.hpp>
#include <satl/project/dca.hpp>
#include <satl/project/lpp.hpp>
#include <satl/project/lsi.hpp>
#include <satl/project/sc_etm.hpp>
