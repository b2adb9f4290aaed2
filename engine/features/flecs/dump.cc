#include "engine/features/flecs/dump.h"

#include <algorithm>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

constexpr std::string_view kWhatFlecsWrites =
    R"(ecs_world_to_json of Flecs 4 writes {"results": [{"name": ..., "components": ...}, ...]})";

// The last `mark` that is neither escaped nor between a template's angle brackets.
std::size_t FindSeparator(std::string_view path, char mark) {
  std::size_t found = std::string_view::npos;
  std::size_t depth = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path[i] == mark && depth == 0) found = i;
    if (path[i] == '<') ++depth;
    if (path[i] == '>' && depth > 0) --depth;
    if (path[i] == '\\') ++i;
  }
  return found;
}

// A dot in a name is escaped, unless it is inside a template's arguments.
std::string NameInPath(std::string_view name) {
  if (name.find('<') != std::string_view::npos) return std::string(name);
  std::string escaped;
  for (const char c : name) escaped += c == '.' ? "\\." : std::string(1, c);
  return escaped;
}

bool HasAttachment(const FlecsEntry& entry, std::string_view type) {
  return std::ranges::find(entry.attachments, type, &FlecsAttachment::type) !=
         entry.attachments.end();
}

bool IsPartOfDefinition(const FlecsEntry& entry) {
  return HasAttachment(entry, "flecs.core.constant") ||
         HasAttachment(entry, "flecs.meta.constant") || HasAttachment(entry, "flecs.meta.member");
}

}  // namespace

bool IsFlecsId(std::string_view text) {
  return text.size() > 1 && text[0] == '#' &&
         text.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

std::string_view LastNameOfPath(std::string_view path) {
  return path.substr(FindSeparator(path, '.') + 1);
}

std::optional<simdjson::dom::element> FlecsEntry::ValueOf(std::string_view type) const {
  const auto found = std::ranges::find(attachments, type, &FlecsAttachment::type);
  return found == attachments.end() ? std::nullopt : found->value;
}

template <typename T>
T FlecsDump::As(simdjson::dom::element value, std::string_view what) const {
  T result{};
  if (value.get(result) != simdjson::SUCCESS) {
    FailEntry(Concat(ShowText(simdjson::minify(value)), " cannot be ", what));
  }
  return result;
}

template <typename T>
std::optional<T> FlecsDump::Member(simdjson::dom::object result, std::string_view key) const {
  simdjson::dom::element value;
  if (result[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  return As<T>(value, Concat("its ", key));
}

FlecsDump::FlecsDump(SourceText& source, const FileProgress& progress)
    : source_(source), document_(source) {
  const simdjson::dom::array results = Results();
  for (const simdjson::dom::element result : results) {
    if (entries_read_++ % kBatchRows == 0) {
      CheckInterrupt();
      progress(entries_read_, results.size());
    }
    Add(result);
  }
}

std::optional<std::uint32_t> FlecsDump::FindEntity(std::string_view reference) const {
  const std::string_view last = LastNameOfPath(reference);
  const auto found = entity_by_reference_.find(std::string(IsFlecsId(last) ? last : reference));
  return found == entity_by_reference_.end() ? std::nullopt : std::optional(found->second);
}

const FlecsEntry* FlecsDump::FindDefinition(std::string_view path) const {
  const auto found = definition_by_path_.find(std::string(path));
  return found == definition_by_path_.end() ? nullptr : &definitions_[found->second];
}

simdjson::dom::array FlecsDump::Results() const {
  simdjson::dom::array results;
  if (document_.values().size() != 1 ||
      document_.values()[0]["results"].get(results) != simdjson::SUCCESS) {
    source_.FailWhole(R"(is not a Flecs world: it is not one object with a list of "results")",
                      std::string(kWhatFlecsWrites));
  }
  return results;
}

void FlecsDump::Add(simdjson::dom::element result) {
  const auto object = As<simdjson::dom::object>(result, "an entity");
  const auto number = Member<std::uint64_t>(object, "id");
  const std::string id = number ? Concat('#', *number) : "";
  FlecsEntry entry = ReadEntry(object, id);
  if (IsPartOfDefinition(entry)) return;
  if (HasAttachment(entry, "flecs.core.Component")) {
    definition_by_path_.emplace(entry.path, definitions_.size());
    definitions_.push_back(std::move(entry));
    return;
  }
  Register(entry.path);
  if (!id.empty() && id != entry.path) Register(id);
  entities_.push_back(std::move(entry));
}

FlecsEntry FlecsDump::ReadEntry(simdjson::dom::object result, std::string_view id) const {
  FlecsEntry entry{.name = std::string(Member<std::string_view>(result, "name").value_or(id)),
                   .parent = Member<std::string_view>(result, "parent").value_or("")};
  if (entry.name.empty()) FailEntry("it has neither a name nor an id");
  entry.path = entry.parent.empty() || IsFlecsId(entry.name)
                   ? NameInPath(entry.name)
                   : Concat(entry.parent, '.', NameInPath(entry.name));
  if (const auto components = Member<simdjson::dom::object>(result, "components")) {
    for (const simdjson::dom::key_value_pair component : *components) {
      entry.attachments.push_back(ReadKey(component.key));
      if (!component.value.is_null()) entry.attachments.back().value = component.value;
    }
  }
  if (const auto tags = Member<simdjson::dom::array>(result, "tags")) {
    for (const simdjson::dom::element tag : *tags) {
      entry.attachments.push_back(ReadKey(As<std::string_view>(tag, "a tag")));
    }
  }
  if (const auto pairs = Member<simdjson::dom::object>(result, "pairs")) ReadPairs(*pairs, entry);
  return entry;
}

void FlecsDump::ReadPairs(simdjson::dom::object pairs, FlecsEntry& entry) const {
  for (const simdjson::dom::key_value_pair pair : pairs) {
    const auto add = [&](simdjson::dom::element target) {
      entry.attachments.push_back({pair.key, As<std::string_view>(target, "the target of a pair")});
    };
    if (pair.value.is_array()) {
      for (const simdjson::dom::element target : simdjson::dom::array(pair.value)) add(target);
    } else {
      add(pair.value);
    }
  }
}

FlecsAttachment FlecsDump::ReadKey(std::string_view key) const {
  if (!key.starts_with('(')) return {key};
  const std::size_t comma = FindSeparator(key, ',');
  if (comma == std::string_view::npos || !key.ends_with(')')) {
    FailEntry(Concat(ShowText(key), " is not a pair like (Relation,Target)"));
  }
  return {TrimBlanks(key.substr(1, comma - 1)),
          TrimBlanks(key.substr(comma + 1, key.size() - comma - 2))};
}

void FlecsDump::Register(const std::string& reference) {
  if (!entity_by_reference_.emplace(reference, entities_.size()).second) {
    FailEntry(Concat("an earlier entity is ", ShowText(reference), " too"));
  }
}

void FlecsDump::FailEntry(std::string_view problem) const {
  source_.FailWhole(Concat("has a fault in entry ", entries_read_, " of its results: ", problem),
                    std::string(kWhatFlecsWrites));
}

}  // namespace entable::internal
