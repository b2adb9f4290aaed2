// The names of the built-in types. The parser leaves any other name to the catalogue.
#ifndef ENTABLE_PARSER_TYPE_NAMES_H_
#define ENTABLE_PARSER_TYPE_NAMES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/ast.h"

namespace entable::internal {

std::optional<Type> FindBuiltinType(std::string_view name);
// `others` are the names that would have done, besides the built-in ones.
[[noreturn]] void FailUnknownType(const ast::Name& name, std::vector<std::string> others);

}  // namespace entable::internal

#endif  // ENTABLE_PARSER_TYPE_NAMES_H_
