// Checks the values that a caller gives for a text's parameters.
#ifndef ENTABLE_ENGINE_SESSION_ARGUMENTS_H_
#define ENTABLE_ENGINE_SESSION_ARGUMENTS_H_

#include <span>
#include <string>
#include <vector>

#include "entable/statement.h"
#include "entable/value.h"

namespace entable::internal {

// Each gives one value for each of `names`, or fails. Named values that are not asked for are left.
std::span<const Value> Arrange(std::span<const std::string> names, std::span<const Value> values);
std::vector<Value> Arrange(std::span<const std::string> names, const NamedValues& values);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_ARGUMENTS_H_
