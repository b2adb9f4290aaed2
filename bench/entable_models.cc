// The agent models, from their scripts.
#include "bench/model_scripts.h"
#include "bench/model_trials.h"

namespace entable::bench {
namespace {

const Registration kModelRows(ModelWorkloads(RunScript));

}  // namespace
}  // namespace entable::bench
