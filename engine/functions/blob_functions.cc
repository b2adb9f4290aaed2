// BLOB. Its cells are those of TEXT, so whatever looks only at bytes serves both.
#include <algorithm>
#include <string>
#include <string_view>

#include "common/cell_text.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"

namespace entable::internal {
namespace {

Text BlobToText(TextArena& arena, std::string_view bytes) {
  if (bytes.size() >= kMaxTextBytes / 2)
    Fail(ErrorCode::limit, Concat("a text cannot be longer than ", kMaxTextBytes, " bytes"));
  std::string text;
  AppendBlobText(text, bytes);
  return arena.Copy(std::string_view(text));
}

Text TextToBlob(TextArena& arena, std::string_view text) {
  if (!text.starts_with("\\x")) return arena.Copy(text);
  std::string bytes;
  if (!ParseHexBytes(text.substr(2), bytes)) {
    Fail(ErrorCode::invalid_cast, Concat("cannot cast ", Quote(Abbreviate(text), '\''), " to BLOB"),
         {}, "after \\x, write two hexadecimal digits for each byte");
  }
  return arena.Copy(std::string_view(bytes));
}

template <typename Function>
void AddForBlobs(FunctionRegistry& registry, Function function) {
  std::ranges::replace(function.parameters, Type::text, Type::blob);
  if (function.result == Type::text) function.result = Type::blob;
  registry.Add(std::move(function), "");
}

}  // namespace

void AddBlobFunctions(FunctionRegistry& registry) {
  const auto takes_text = [](const Signature* function) {
    return !function->parameters.empty() && function->parameters.back() == Type::text;
  };
  for (const std::string_view name : {"=",
                                      "<>",
                                      "<",
                                      "<=",
                                      ">",
                                      ">=",
                                      "||",
                                      "is null",
                                      "is not null",
                                      "is distinct from",
                                      "is not distinct from",
                                      "nullif",
                                      "least",
                                      "greatest",
                                      "octet_length",
                                      "$hash",
                                      "count",
                                      "min",
                                      "max",
                                      "arg_min",
                                      "arg_max",
                                      "$first",
                                      "first",
                                      "last",
                                      "any_value",
                                      "mode",
                                      "$only"}) {
    const Signature* of_text = *std::ranges::find_if(registry.Overloads(name), takes_text);
    if (of_text->is_aggregate) {
      AddForBlobs(registry, *static_cast<const AggregateFunction*>(of_text));
    } else {
      AddForBlobs(registry, *static_cast<const ScalarFunction*>(of_text));
    }
  }
  ScalarFunction to_text = FallibleFunction<BlobToText>("cast");
  to_text.parameters[0] = Type::blob;
  registry.Add(std::move(to_text), "");
  ScalarFunction to_blob = FallibleFunction<TextToBlob>("cast");
  to_blob.result = Type::blob;
  registry.Add(std::move(to_blob), "");
}

}  // namespace entable::internal
