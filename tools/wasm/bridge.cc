// What entable.mjs calls. Each call leaves a reply in JSON, and perhaps some bytes, until the next.
#include <emscripten.h>

#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "entable/arrow.h"
#include "entable/entable.h"
#include "tools/shared/json.h"

namespace entable::wasm {
namespace {

struct Exchange {
  std::vector<Value> positional;
  NamedValues named;
  QueryResult result;
  ArrowArray batch = {};
  std::string reply;
  std::string bytes;
};

Exchange exchange;

// A JavaScript number would round it.
std::string JsonOrBigint(const Value& value) {
  constexpr std::int64_t kMostSafe = (std::int64_t{1} << 53) - 1;
  const std::string json = tools::JsonValue(value);
  const bool is_unsafe = value.type() == Type::int64 && (value.as<std::int64_t>() > kMostSafe ||
                                                         value.as<std::int64_t>() < -kMostSafe);
  return is_unsafe ? R"({"bigint": ")" + json + R"("})" : json;
}

void ReplyWithWarnings(const std::vector<std::string>& warnings) {
  exchange.reply = R"({"warnings": [)";
  for (const std::string& each : warnings)
    exchange.reply += (&each == warnings.data() ? "" : ", ") + tools::JsonString(each);
  exchange.reply += "]}";
}

void ReplyWithRows(const QueryResult& result) {
  exchange.reply = "{";
  tools::PrintResultMembers(result, JsonOrBigint,
                            [](std::string_view json) { exchange.reply += json; });
  exchange.reply += "}";
}

// Gives the reply.
template <typename Call>
const char* Answer(Call call) {
  if (exchange.batch.release != nullptr) exchange.batch.release(&exchange.batch);
  exchange.result = {};
  std::string().swap(exchange.bytes);
  exchange.reply = "{}";
  try {
    call();
  } catch (const Exception& failure) {
    exchange.reply = tools::JsonError(failure.error());
  } catch (const std::bad_alloc&) {
    std::string().swap(exchange.reply);
    return R"({"error": {"code": "out_of_memory", "message": "out of memory", "hint": "", "line": 0, "column": 0}})";
  }
  return exchange.reply.c_str();
}

QueryResult Query(World& world, std::string_view sql) {
  const std::vector<Value> positional = std::exchange(exchange.positional, {});
  const NamedValues named = std::exchange(exchange.named, {});
  return (named.empty() ? world.query(sql, std::span(positional)) : world.query(sql, named))
      .value();
}

template <typename Make>
const char* Bind(const char* name, Make make) {
  return Answer([&] {
    if (name != nullptr) {
      exchange.named[name] = make();
    } else {
      exchange.positional.push_back(make());
    }
  });
}

template <typename Make>
const char* Open(Make make) {
  return Answer([&] {
    exchange.reply.reserve(64);
    exchange.reply =
        R"({"world": )" + std::to_string(reinterpret_cast<std::uintptr_t>(new World(make()))) + "}";
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

EMSCRIPTEN_KEEPALIVE const char* open_world(bool read_only, double memory_limit,
                                            double timeout_ms) {
  return Open([&] {
    return World({.allow_files = true,
                  .read_only = read_only,
                  .memory_limit = static_cast<std::size_t>(memory_limit),
                  .timeout_ms = static_cast<std::uint32_t>(timeout_ms)});
  });
}

EMSCRIPTEN_KEEPALIVE const char* copy_world(World* world, bool is_snapshot) {
  return Open([&] { return is_snapshot ? world->snapshot() : world->fork(); });
}

EMSCRIPTEN_KEEPALIVE void close_world(World* world) { delete world; }

// A null `name` adds a parameter by position.
EMSCRIPTEN_KEEPALIVE const char* bind_null(const char* name) {
  return Bind(name, [] { return Value(); });
}
EMSCRIPTEN_KEEPALIVE const char* bind_bool(const char* name, bool value) {
  return Bind(name, [&] { return value; });
}
EMSCRIPTEN_KEEPALIVE const char* bind_int(const char* name, std::int32_t value) {
  return Bind(name, [&] { return value; });
}
EMSCRIPTEN_KEEPALIVE const char* bind_bigint(const char* name, std::int64_t value) {
  return Bind(name, [&] { return value; });
}
EMSCRIPTEN_KEEPALIVE const char* bind_double(const char* name, double value) {
  return Bind(name, [&] { return value; });
}
EMSCRIPTEN_KEEPALIVE const char* bind_text(const char* name, const char* text, std::size_t size) {
  return Bind(name, [&] { return std::string_view(text, size); });
}
EMSCRIPTEN_KEEPALIVE const char* bind_blob(const char* name, const std::byte* bytes,
                                           std::size_t size) {
  return Bind(name, [&] { return Blob(bytes, bytes + size); });
}
EMSCRIPTEN_KEEPALIVE void unbind() {
  exchange.positional.clear();
  exchange.named.clear();
}

EMSCRIPTEN_KEEPALIVE const char* query(World* world, const char* sql, std::size_t size) {
  return Answer([&] { ReplyWithRows(Query(*world, {sql, size})); });
}

// The reply has, for each column, its name, its type and the addresses of its Arrow buffers.
EMSCRIPTEN_KEEPALIVE const char* query_columns(World* world, const char* sql, std::size_t size) {
  return Answer([&] {
    exchange.result = Query(*world, {sql, size});
    ArrowArrayStream stream;
    to_arrow(exchange.result, &stream).value();
    const int fault = stream.get_next(&stream, &exchange.batch);
    stream.release(&stream);
    if (fault != 0) throw std::bad_alloc();
    std::string& reply = exchange.reply =
        R"({"length": )" + std::to_string(exchange.result.row_count()) + R"(, "columns": [)";
    for (std::size_t i = 0; i < exchange.result.columns().size(); ++i) {
      const Column& column = exchange.result.columns()[i];
      reply += (i == 0 ? "[" : ", [") + tools::JsonString(column.name) + ", " +
               tools::JsonString(to_string(column.type));
      const ArrowArray* array =
          exchange.batch.release != nullptr ? exchange.batch.children[i] : nullptr;
      for (std::int64_t j = 0; array != nullptr && j < array->n_buffers; ++j)
        reply += ", " + std::to_string(reinterpret_cast<std::uintptr_t>(array->buffers[j]));
      reply += "]";
    }
    reply += "]}";
  });
}

EMSCRIPTEN_KEEPALIVE const char* save(World* world) {
  return Answer([&] {
    SavedWorld saved = world->save().value();
    exchange.bytes = std::move(saved.bytes);
    ReplyWithWarnings(saved.warnings);
  });
}

EMSCRIPTEN_KEEPALIVE const char* load(World* world, const char* bytes, std::size_t size) {
  return Answer([&] { ReplyWithWarnings(world->load({bytes, size}).value()); });
}

EMSCRIPTEN_KEEPALIVE const char* diff(World* world, World* earlier) {
  return Answer([&] { exchange.bytes = world->diff(*earlier).value(); });
}

EMSCRIPTEN_KEEPALIVE const char* apply(World* world, const char* bytes, std::size_t size) {
  return Answer([&] { ReplyWithWarnings(world->apply({bytes, size}).value()); });
}

EMSCRIPTEN_KEEPALIVE const char* checksum(World* world) {
  return Answer([&] {
    exchange.reply = R"({"digits": ")" + std::to_string(world->checksum().value()) + R"("})";
  });
}

EMSCRIPTEN_KEEPALIVE const char* bytes_start() { return exchange.bytes.data(); }
EMSCRIPTEN_KEEPALIVE std::size_t bytes_size() { return exchange.bytes.size(); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace entable::wasm
