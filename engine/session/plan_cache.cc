#include "engine/session/plan_cache.h"

#include <utility>

namespace entable::internal {

std::optional<PlacedCommand> PlanCache::Find(std::string_view sql) {
  constexpr std::string_view kPadding = " \t\r\n;";
  const std::size_t begin = sql.find_first_not_of(kPadding);
  if (begin == std::string_view::npos || sql.size() > kPlanCacheTextBytes) return std::nullopt;
  const Entry* entry =
      commands_.Find(sql.substr(begin, sql.find_last_not_of(kPadding) + 1 - begin));
  if (entry == nullptr) return std::nullopt;
  return PlacedCommand{entry->value, static_cast<std::uint32_t>(begin)};
}

std::optional<PlacedCommand> PlanCache::Read(ScriptReader& reader) {
  // The parameters of a later statement are numbered on from those of the earlier ones.
  const bool stands_alone = reader.parameter_names().empty();
  std::optional<ParsedStatement> parsed = reader.Next();
  if (!parsed) return std::nullopt;
  const Span span = (*parsed)->span;
  const std::string_view text = parsed->Text(span);
  const bool keep = stands_alone && IsPlanned(**parsed) && text.size() <= kPlanCacheTextBytes / 16;
  if (const Entry* entry = keep ? commands_.Find(text) : nullptr)
    return PlacedCommand{entry->value, span.begin};

  auto command = std::make_shared<Command>(
      std::move(*parsed), stands_alone ? reader.parameter_names() : std::span<const std::string>());
  if (keep) {
    NoteArrival(text);
    Entry& entry = commands_.Add(text);
    entry.value = command;
    commands_.Resize(entry, text.size());
  }
  return PlacedCommand{std::move(command), span.begin};
}

void PlanCache::NoteArrival(std::string_view text) {
  const std::uint64_t hash = std::hash<std::string_view>()(text);
  const auto mark = static_cast<std::uint16_t>(hash >> 48);
  if (std::exchange(seen_[hash % seen_.size()], mark) == mark) return;
  std::string& oldest = newcomers_[next_newcomer_++ % newcomers_.size()];
  commands_.EraseIfNeverFound(oldest);
  oldest = text;
}

}  // namespace entable::internal
