// The values of one Flecs component, flattened into fields: {"lo": {"x": 1}} has the field lo_x.
//
// The component's definition gives the fields and their types where the file has it. All the
// values decide the rest. An array has a field for each element if its definition makes it short,
// unless a component that the world has already says otherwise.
#ifndef ENTABLE_ENGINE_FEATURES_FLECS_FIELDS_H_
#define ENTABLE_ENGINE_FEATURES_FLECS_FIELDS_H_

#include <simdjson.h>

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/features/flecs/dump.h"
#include "storage/schema/catalog.h"

namespace entable::internal {

struct FlecsField {
  struct Cell {
    std::uint32_t row = 0;
    simdjson::dom::element value;  // never JSON's null
  };

  std::string name;  // may be that of another field too
  Type declared = Type::null;
  std::vector<Cell> cells;  // in order of row
};

class FlecsFields {
 public:
  // `existing` is the component that will take the fields, or nullptr.
  FlecsFields(const FlecsDump& dump, std::string_view type, const Component* existing);

  // A pair whose relation is a tag holds a value of its target's type.
  void DeclareTarget(std::string_view type);

  // Rows come in order.
  void Add(std::uint32_t row, simdjson::dom::element value) { Add(nodes_[0], row, value); }
  std::vector<FlecsField> Take();

 private:
  struct Node {
    FlecsField field;
    bool is_fixed_array = false;
    std::map<std::string, Node*, std::less<>> children;
  };

  Node& Child(Node& parent, std::string_view key);
  Node& Element(Node& array, std::size_t index);
  std::string NameOf(const Node& node) const;
  bool WorldFlattens(const Node& array) const;
  void Declare(Node& node, std::string_view type, int depth);
  void DeclareArray(Node& node, std::string_view type, std::uint64_t count, int depth);
  void Add(Node& node, std::uint32_t row, simdjson::dom::element value);

  const FlecsDump& dump_;
  std::string_view type_;
  std::set<std::string> existing_fields_;  // in lower case
  std::set<std::string_view> declared_targets_;
  std::deque<Node> nodes_;  // the first is the component itself
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_FLECS_FIELDS_H_
