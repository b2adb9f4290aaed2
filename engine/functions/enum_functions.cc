// From the code of an enum to its label, and back. The second argument is a LabelTable.
#include <cstdint>
#include <string_view>

#include "common/label_table.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"

namespace entable::internal {
namespace {

// Inside a loop of the host's, SQL may meet a code that the loop's end will refuse.
std::string_view LabelOfCode(std::int32_t code, std::string_view packed) {
  const LabelTable table(packed);
  return static_cast<std::uint32_t>(code) < table.size() ? table[code] : std::string_view();
}

std::int32_t CodeOfLabel(std::string_view label, std::string_view packed) {
  return LabelTable(packed).Require(label);
}

std::int32_t CodeAtPosition(std::int64_t position, std::string_view packed) {
  const LabelTable table(packed);
  if (position < 0 || position >= table.size()) {
    Fail(ErrorCode::invalid_cast, Concat(table.name(), " has no label at position ", position), {},
         Concat("it has ", CountOf(table.size(), "label"), ", counted from 0"));
  }
  return static_cast<std::int32_t>(position);
}

}  // namespace

void AddEnumFunctions(FunctionRegistry& registry) {
  for (ScalarFunction function :
       {TotalFunction<LabelOfCode>("$label"), FallibleFunction<CodeOfLabel>("$code"),
        FallibleFunction<CodeAtPosition>("$code")}) {
    function.parameters[1] = Type::blob;
    registry.Add(std::move(function), "");
  }
}

}  // namespace entable::internal
