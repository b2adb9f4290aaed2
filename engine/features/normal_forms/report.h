// The result of EXPLAIN NORMAL FORM: the form that is reached, and then the findings, the most
// useful first.
#ifndef ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_REPORT_H_
#define ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_REPORT_H_

#include "engine/exec/cache/result_data.h"
#include "engine/features/normal_forms/analysis.h"
#include "storage/state/state.h"

namespace entable::internal {

ResultPtr ReportNormalForm(const State& state, const CodedRows& data, const Analysis& analysis);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_REPORT_H_
