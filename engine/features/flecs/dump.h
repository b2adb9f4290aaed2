// The entities of a file that Flecs's ecs_world_to_json wrote, found by path or by id.
//
// The outline of each entry is checked here; the values of components are left as JSON. Everything
// that is handed out borrows from the FlecsDump.
#ifndef ENTABLE_ENGINE_FEATURES_FLECS_DUMP_H_
#define ENTABLE_ENGINE_FEATURES_FLECS_DUMP_H_

#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/formats/json_document.h"
#include "engine/formats/source_text.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

// A tag or a component, or with a target a pair.
struct FlecsAttachment {
  std::string_view type;
  std::optional<std::string_view> target;
  std::optional<simdjson::dom::element> value;  // never JSON's null
  std::string_view key;  // if the file has the pair as one text: (Relation,Target)
};

struct FlecsEntry {
  bool Has(std::string_view type) const;
  std::optional<simdjson::dom::element> ValueOf(std::string_view type) const;

  std::string name;  // "#496" if it has none
  std::string path;  // as references spell it
  std::string_view parent;
  std::vector<FlecsAttachment> attachments;
};

// Of a struct.
struct FlecsMember {
  std::string_view name;
  std::string_view type;
  std::uint64_t count = 0;  // 0 unless it is an array
  std::uint64_t offset = 0;
};

class FlecsDump {
 public:
  FlecsDump(SourceText& source, const FileProgress& progress);

  // Without the definitions of components, their members and their constants. At the end, an
  // entity with only a name stands in for each type or constant that is the target of a pair.
  const std::vector<FlecsEntry>& entities() const { return entities_; }
  const std::vector<FlecsEntry>& definitions() const { return definitions_; }

  // A position in entities().
  std::optional<std::uint32_t> FindEntity(std::string_view reference) const;
  const FlecsEntry* FindDefinition(std::string_view path) const;
  // In order. None if the file does not describe the type, as that of Flecs 4.1.6 does not.
  std::span<const FlecsMember> MembersOf(std::string_view type) const;

 private:
  simdjson::dom::array Results() const;
  void Add(simdjson::dom::element result);
  FlecsEntry ReadEntry(simdjson::dom::object result, std::string_view id) const;
  void ReadPairs(simdjson::dom::object pairs, FlecsEntry& entry) const;
  FlecsAttachment ReadKey(std::string_view key) const;
  void AddMemberEntity(simdjson::dom::object result, const FlecsEntry& entry);
  void AddListedMembers(const FlecsEntry& definition);
  void Register(const std::string& reference);
  bool IsKnown(std::string_view path) const;
  void SplitPair(FlecsAttachment& attachment) const;
  void AddStandIns();

  template <typename T>
  T As(simdjson::dom::element value, std::string_view what) const;
  template <typename T>
  std::optional<T> Member(simdjson::dom::object result, std::string_view key) const;
  [[noreturn]] void FailEntry(std::string_view problem) const;

  SourceText& source_;
  JsonDocument document_;
  std::size_t entries_read_ = 0;
  std::vector<FlecsEntry> entities_;
  std::vector<FlecsEntry> definitions_;
  std::unordered_map<std::string, std::uint32_t> entity_by_reference_;
  std::unordered_map<std::string, std::size_t> definition_by_path_;
  // The other ways in which a path may be spelt, by the escaping of its dots.
  std::unordered_map<std::string, std::uint32_t> entity_by_spelling_;
  std::unordered_map<std::string, std::vector<FlecsMember>> members_by_path_;
};

// Whether it is like "#496".
bool IsFlecsId(std::string_view text);
// "Position" for "game.Position", and "Pool<game.Ship>" for "game.Pool<game.Ship>".
std::string_view LastNameOfPath(std::string_view path);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_FLECS_DUMP_H_
