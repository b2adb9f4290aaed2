// Hash containers keyed by names, which ignore case. They do not own the names.
#ifndef ENTABLE_PLANNER_BIND_NAME_TABLE_H_
#define ENTABLE_PLANNER_BIND_NAME_TABLE_H_

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "common/strings.h"

namespace entable::internal::binder {

struct NameHash {
  std::size_t operator()(std::string_view name) const {
    return std::hash<std::string>()(FoldCase(name));
  }
};

struct NameEqual {
  bool operator()(std::string_view a, std::string_view b) const { return SameName(a, b); }
};

using NameSet = std::unordered_set<std::string_view, NameHash, NameEqual>;
template <typename T>
using NameMap = std::unordered_map<std::string_view, T, NameHash, NameEqual>;

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_NAME_TABLE_H_
