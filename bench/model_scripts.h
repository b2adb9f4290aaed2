// Runs the script of an agent model in a new world.
#ifndef ENTABLE_BENCH_MODEL_SCRIPTS_H_
#define ENTABLE_BENCH_MODEL_SCRIPTS_H_

#include <fstream>
#include <sstream>
#include <string>

#include "bench/models.h"
#include "entable/entable.h"

namespace entable::bench {

inline Outcome RunScript(const Model& model, int seed) {
  std::ostringstream script;
  script << "SET threads = 1; SET seed = " << seed << "; "
         << std::ifstream(std::string(ENTABLE_SOURCE_DIR "/") + model.script).rdbuf();
  const QueryResult result = World().query(script.str()).value();
  Outcome outcome;
  for (std::size_t i = 0; i < result.columns().size(); ++i)
    outcome.push_back(result.at(0, i).as<double>());
  return outcome;
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_MODEL_SCRIPTS_H_
