// Parsed statements with their plans, by the statement's text.
//
// A text that has not been seen before is kept only briefly unless it comes again. So statements
// with their values spelled in neither push out the others nor go cold before they are freed.
#ifndef ENTABLE_ENGINE_SESSION_PLAN_CACHE_H_
#define ENTABLE_ENGINE_SESSION_PLAN_CACHE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/limits.h"
#include "engine/exec/cache/lru.h"
#include "engine/session/command.h"

namespace entable::internal {

// A Command, which may have been parsed from another text, and where it stands in this one.
struct PlacedCommand {
  std::shared_ptr<Command> command;
  std::uint32_t offset = 0;

  // Runs `step`, and moves the span of its failure to this text; none becomes the whole statement.
  template <typename Step>
  auto Placing(Step step) const {
    try {
      return step();
    } catch (Failure& failure) {
      const Span span = failure.span.empty() ? command->span() : failure.span;
      const std::uint32_t shift = offset - command->span().begin;
      failure.span = {span.begin + shift, span.end + shift};
      throw;
    }
  }
};

class PlanCache {
 public:
  using Entry = Lru<std::shared_ptr<Command>>::Entry;

  // If `sql` is one statement that is here, spaces and semicolons around it aside.
  std::optional<PlacedCommand> Find(std::string_view sql);
  // The command of the reader's next statement, from here if it can be.
  std::optional<PlacedCommand> Read(ScriptReader& reader);

  const std::list<Entry>& entries() const { return commands_.entries(); }
  // Of the statements' text.
  std::size_t bytes() const { return commands_.bytes(); }

  CacheCounts counts;

 private:
  void NoteArrival(std::string_view text);

  Lru<std::shared_ptr<Command>> commands_{kMaxCachedPlans, kPlanCacheTextBytes};
  std::array<std::string, 16> newcomers_;
  std::size_t next_newcomer_ = 0;
  // A hash of some of the texts that have been here.
  std::array<std::uint16_t, 4 * kMaxCachedPlans> seen_{};
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_PLAN_CACHE_H_
