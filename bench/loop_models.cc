// The agent models of models.h.
#include "bench/model_trials.h"

namespace entable::bench {
namespace {

const Registration kModelRows(ModelWorkloads([](const Model& model, int seed) {
  return model.run(seed);
}));

}  // namespace
}  // namespace entable::bench
