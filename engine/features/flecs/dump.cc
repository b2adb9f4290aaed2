#include "engine/features/flecs/dump.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

constexpr std::string_view kWhatFlecsWrites =
    R"(ecs_world_to_json of Flecs 4 writes {"results": [{"name": ..., "components": ...}, ...]})";

// The places of `mark` that are neither escaped nor between a template's angle brackets.
std::vector<std::size_t> FindSeparators(std::string_view path, char mark) {
  std::vector<std::size_t> found;
  const std::size_t last_close = path.rfind('>') + 1;  // npos wraps to 0
  std::size_t depth = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path[i] == mark && (depth == 0 || i >= last_close)) found.push_back(i);
    if (path[i] == '<') ++depth;
    if (path[i] == '>' && depth > 0) --depth;
    if (path[i] == '\\') ++i;
  }
  return found;
}

std::string EscapeDots(std::string_view name) {
  std::string escaped;
  for (const char c : name) escaped += c == '.' ? "\\." : std::string(1, c);
  return escaped;
}

std::string UnescapeDots(std::string_view name) {
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (!name.substr(i).starts_with("\\.")) plain += name[i];
  }
  return plain;
}

bool HasTemplateArguments(std::string_view name) {
  return name.ends_with('>') && name.find('<') != std::string_view::npos;
}

std::string JoinFlecsPath(std::string_view parent, std::string_view name) {
  return parent.empty() || IsFlecsId(name) ? std::string(name) : Concat(parent, '.', name);
}

std::pair<std::string_view, std::string_view> HalvesOfPair(std::string_view key,
                                                           std::size_t comma) {
  return {TrimBlanks(key.substr(1, comma - 1)),
          TrimBlanks(key.substr(comma + 1, key.size() - comma - 2))};
}

bool IsFlecsConstant(const FlecsEntry& entry) {
  return entry.Has("flecs.core.constant") || entry.Has("flecs.meta.constant");
}

// What Flecs keeps for itself, beside the component or the parent that it is about.
bool IsFlecsBookkeeping(const FlecsAttachment& attachment) {
  constexpr auto kIdFlags = std::to_array<std::string_view>({"auto_override|", "toggle|"});
  const std::string_view type = attachment.type;
  return type == "flecs.core.Parent" || type == "flecs.core.ParentDepth" ||
         type == "flecs.core.Identifier" || std::ranges::any_of(kIdFlags, [&](auto flag) {
           return SameName(type.substr(0, flag.size()), flag);
         });
}

// What cannot be read of a definition is left for the values to decide.
std::optional<FlecsMember> ReadFlecsMember(std::string_view name, simdjson::dom::element json) {
  FlecsMember member{name};
  if (json["type"].get(member.type) != simdjson::SUCCESS) return std::nullopt;
  if (json["count"].get(member.count) != simdjson::SUCCESS) member.count = 0;
  if (json["offset"].get(member.offset) != simdjson::SUCCESS) member.offset = 0;
  return member;
}

}  // namespace

bool IsFlecsId(std::string_view text) {
  return text.size() > 1 && text[0] == '#' &&
         text.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

std::string_view LastNameOfPath(std::string_view path) {
  const std::vector<std::size_t> dots = FindSeparators(path, '.');
  return dots.empty() ? path : path.substr(dots.back() + 1);
}

bool FlecsEntry::Has(std::string_view type) const {
  return std::ranges::find(attachments, type, &FlecsAttachment::type) != attachments.end();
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
  for (auto& [path, members] : members_by_path_) {
    // The names lie in memory in the order of the file.
    std::ranges::sort(members, {}, [](const FlecsMember& member) {
      return std::pair(member.offset, member.name.data());
    });
  }
  for (FlecsEntry& entry : entities_) {
    CheckInterrupt();
    for (FlecsAttachment& attachment : entry.attachments) SplitPair(attachment);
  }
  for (const FlecsEntry& definition : definitions_) AddListedMembers(definition);
  AddStandIns();
}

std::optional<std::uint32_t> FlecsDump::FindEntity(std::string_view reference) const {
  const std::string_view last = reference.substr(reference.rfind('.') + 1);
  const std::string key(IsFlecsId(last) ? last : reference);
  for (const auto* entities : {&entity_by_reference_, &entity_by_spelling_}) {
    if (const auto found = entities->find(key); found != entities->end()) return found->second;
  }
  return std::nullopt;
}

std::span<const FlecsMember> FlecsDump::MembersOf(std::string_view type) const {
  const auto found = members_by_path_.find(std::string(type));
  return found == members_by_path_.end() ? std::span<const FlecsMember>() : found->second;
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
  if (entry.Has("flecs.meta.member")) return AddMemberEntity(object, entry);
  if (IsFlecsConstant(entry)) return;
  if (entry.Has("flecs.core.Component")) {
    definition_by_path_.emplace(entry.path, definitions_.size());
    definitions_.push_back(std::move(entry));
    return;
  }
  Register(entry.path);
  if (!id.empty() && id != entry.path) Register(id);
  if (entry.name.find('.') != std::string::npos) {
    for (const std::string& name : {entry.name, EscapeDots(entry.name)}) {
      entity_by_spelling_.emplace(JoinFlecsPath(entry.parent, name), entities_.size());
    }
  }
  entities_.push_back(std::move(entry));
}

// Flecs 4.0 describes a member by a child of its struct, with a count of 1 for a scalar.
void FlecsDump::AddMemberEntity(simdjson::dom::object result, const FlecsEntry& entry) {
  const auto name = Member<std::string_view>(result, "name");
  const auto json = entry.ValueOf("flecs.meta.member");
  std::optional<FlecsMember> member = name && json ? ReadFlecsMember(*name, *json) : std::nullopt;
  if (!member) return;
  if (member->count == 1) member->count = 0;
  members_by_path_[std::string(entry.parent)].push_back(*member);
}

// After 4.1.6, a struct lists its members itself.
void FlecsDump::AddListedMembers(const FlecsEntry& definition) {
  const auto layout = definition.ValueOf("flecs.meta.struct");
  simdjson::dom::array listed;
  if (!layout || (*layout)["members"].get(listed) != simdjson::SUCCESS) return;
  std::vector<FlecsMember>& members = members_by_path_[definition.path];
  members.clear();
  for (const simdjson::dom::element json : listed) {
    std::string_view name;
    if (json["name"].get(name) != simdjson::SUCCESS) continue;
    if (const auto member = ReadFlecsMember(name, json)) members.push_back(*member);
  }
}

bool FlecsDump::IsKnown(std::string_view path) const {
  return FindDefinition(path) != nullptr || FindEntity(path).has_value();
}

// Either name in (Relation,Target) may hold commas, so the names in the file decide between them.
void FlecsDump::SplitPair(FlecsAttachment& attachment) const {
  constexpr int kMostCommasTried = 16;
  if (std::ranges::count(attachment.key, ',') < 2) return;
  int best = int{IsKnown(attachment.type)} + int{IsKnown(*attachment.target)};
  std::size_t comma = attachment.key.find(',');
  for (int tried = 0; tried < kMostCommasTried && comma != std::string_view::npos; ++tried) {
    const auto [type, target] = HalvesOfPair(attachment.key, comma);
    const int known = int{IsKnown(type)} + int{IsKnown(target)};
    if (known > best) {
      best = known;
      attachment.type = type;
      attachment.target = target;
    }
    comma = attachment.key.find(',', comma + 1);
  }
}

// The file need not have such a target at all: Flecs leaves out what is inside a module.
void FlecsDump::AddStandIns() {
  for (std::size_t i = 0, count = entities_.size(); i < count; ++i) {
    CheckInterrupt();
    for (std::size_t j = 0; j < entities_[i].attachments.size(); ++j) {
      const std::string_view path = entities_[i].attachments[j].target.value_or("");
      if (path.empty() || FindEntity(path)) continue;
      const std::string_view name = LastNameOfPath(path);
      if (name.empty() || IsFlecsId(name)) continue;
      Register(std::string(path));
      entities_.push_back({.name = UnescapeDots(name), .path = std::string(path)});
    }
  }
}

FlecsEntry FlecsDump::ReadEntry(simdjson::dom::object result, std::string_view id) const {
  FlecsEntry entry{.name = std::string(Member<std::string_view>(result, "name").value_or(id)),
                   .parent = Member<std::string_view>(result, "parent").value_or("")};
  if (entry.name.empty()) FailEntry("it has neither a name nor an id");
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
  if (const auto parent = entry.ValueOf("flecs.core.Parent"); parent && entry.parent.empty()) {
    if ((*parent)["value"].get(entry.parent) != simdjson::SUCCESS) entry.parent = {};
  }
  entry.path = JoinFlecsPath(
      entry.parent, HasTemplateArguments(entry.name) ? entry.name : EscapeDots(entry.name));
  std::erase_if(entry.attachments, IsFlecsBookkeeping);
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
  const std::vector<std::size_t> commas = FindSeparators(key, ',');
  const std::size_t comma = commas.empty() ? key.find(',') : commas[0];
  if (comma == std::string_view::npos || !key.ends_with(')')) {
    FailEntry(Concat(ShowText(key), " is not a pair like (Relation,Target)"));
  }
  const auto [type, target] = HalvesOfPair(key, comma);
  return {.type = type, .target = target, .key = key};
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
