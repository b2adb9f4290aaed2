// One parsed statement of any kind, with the plans that were made for it.
//
// A query or a write is planned when it first runs with parameters of some types, and again once
// the schema, the past that it reads, the host's functions and tables, the optimiser's setting or
// the rough size of a joined table has changed. It keeps several plans, so a size that wavers costs
// no more planning. Other statements run from their syntax tree.
#ifndef ENTABLE_ENGINE_SESSION_COMMAND_H_
#define ENTABLE_ENGINE_SESSION_COMMAND_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/exec/cache/result_data.h"
#include "engine/session/compiled.h"
#include "parser/parser.h"

namespace entable::internal {

class Session;

// Whether it is a way out of a full world, and leaves nothing of its own in memory.
bool FreesMemory(const ast::Statement& statement);
std::vector<Type> TypesOfValues(std::span<const Value> values);

class Command {
 public:
  Command(ParsedStatement parsed, std::span<const std::string> parameter_names)
      : parsed_(std::move(parsed)),
        parameter_names_(parameter_names.begin(), parameter_names.end()),
        frees_memory_(FreesMemory(*parsed_)) {}

  // In the text that it was parsed from, as are the spans of its failures.
  Span span() const { return parsed_->span; }
  std::span<const std::string> parameter_names() const { return parameter_names_; }

  // Finds what can be found wrong without the parameters' values, and changes nothing.
  void Validate(Session& session);
  ResultPtr Run(Session& session, std::span<const Value> parameters);
  // The plan that Run would use, if it is made already.
  Compiled* FindPlan(const Session& session, std::span<const Value> parameters);

  std::size_t match_count() const;
  std::size_t match_bytes() const;

 private:
  struct Variant {
    std::vector<Type> parameter_types;
    std::unique_ptr<Compiled> compiled;
  };

  ResultPtr RunAfresh(Session& session, std::span<const Value> parameters);
  std::unique_ptr<Compiled> Compile(Session& session, std::span<const Type> types) const;
  // Takes `compiled` unless it serves one run only.
  void Keep(const Session& session, std::vector<Type> types, std::unique_ptr<Compiled>& compiled);

  ParsedStatement parsed_;
  std::vector<std::string> parameter_names_;
  bool frees_memory_;
  PlanBasis basis_;                // of the variants
  std::vector<Variant> variants_;  // the one last used is last
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_COMMAND_H_
