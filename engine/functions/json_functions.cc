// json_extract, which reaches into the JSON text that files leave in columns.
#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "common/json_path.h"
#include "common/limits.h"
#include "common/reservation.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"
#include "engine/functions/text_builder.h"

namespace entable::internal {
namespace {

class JsonExtractor {
 public:
  // Nothing for JSON's null, and where the path leads nowhere.
  std::optional<Text> Extract(std::string_view text, std::string_view path, TextArena& arena) {
    if (path != path_) SetPath(path);
    simdjson::dom::element value = Parse(text);
    for (const JsonStep& step : steps_) {
      if (!Follow(step, value)) return std::nullopt;
    }
    if (value.is_null()) return std::nullopt;
    if (value.is_string()) return arena.Copy(std::string_view(value));
    const std::string json = simdjson::minify(value);
    CheckTextSize(json.size());
    return arena.Copy(std::string_view(json));
  }

 private:
  void SetPath(std::string_view path) {
    steps_ = ParseJsonPath(path);
    path_ = path;
    for (const JsonStep& step : steps_) {
      if (step.kind != JsonStep::Kind::kEveryKey) continue;
      Fail(ErrorCode::invalid_argument, "json_extract gives one value, so its path takes no *");
    }
  }

  simdjson::dom::element Parse(std::string_view text) {
    constexpr std::size_t kBytesOfParsedByte = 5;
    simdjson::error_code error = simdjson::SUCCESS;
    if (text.size() > parser_.capacity()) {
      memory_.Add(kBytesOfParsedByte * (text.size() - parser_.capacity()));
      error = parser_.allocate(text.size(), kMaxNesting + 1);
    }
    simdjson::dom::element root;
    padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    if (error == simdjson::SUCCESS)
      error = parser_.parse(padded_.data(), text.size(), false).get(root);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::SUCCESS) return root;
    Fail(ErrorCode::invalid_argument,
         Concat(Quote(Abbreviate(text), '\''),
                error == simdjson::DEPTH_ERROR ? " nests too deeply" : " is not JSON"));
  }

  static bool Follow(const JsonStep& step, simdjson::dom::element& value) {
    if (step.kind == JsonStep::Kind::kKey) return value[step.key].get(value) == simdjson::SUCCESS;
    if (!value.is_array()) return false;
    const simdjson::dom::array items(value);
    std::int64_t index = step.index;
    // size() stops counting at 2^24.
    for (auto item = items.begin(); step.index < 0 && item != items.end(); ++item) ++index;
    return index >= 0 && items.at(index).get(value) == simdjson::SUCCESS;
  }

  Reservation memory_;
  simdjson::dom::parser parser_;
  std::string padded_;
  std::optional<std::string> path_;
  std::vector<JsonStep> steps_;
};

void JsonExtractKernel(const KernelCall& call) {
  JsonExtractor extractor;
  TextWorkMeter meter;
  ComputeWantedRows<Text>(call, [&](std::size_t row) {
    const std::string_view text = call.args[0].cells<Text>()[row].view();
    const std::string_view path = call.args[1].cells<Text>()[row].view();
    meter.Spend(text.size() + path.size());
    const std::optional<Text> found = extractor.Extract(text, path, *call.arena);
    if (!found) call.out_nulls[row] = 1;
    return found.value_or(Text());
  });
}

}  // namespace

void AddJsonFunctions(FunctionRegistry& registry) {
  registry.Add(ScalarFunction{{.name = "json_extract",
                               .parameters = {Type::text, Type::text},
                               .result = Type::text,
                               .can_fail = true,
                               .makes_nulls = true},
                              JsonExtractKernel},
               "json_extract(json, '$.a[0]') is the value there, as text; NULL if there is none.");
}

}  // namespace entable::internal
