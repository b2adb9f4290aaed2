#include "tools/explorer/routes.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <utility>

#include "entable/syntax.h"
#include "tools/explorer/reply.h"
#include "tools/shared/json.h"

namespace entable::explorer {
namespace {

std::string Field(const Call& call, const std::string& name) {
  const auto found = call.fields.find(name);
  return found == call.fields.end() ? "" : found->second;
}

bool Flag(const Call& call, const std::string& name) { return Field(call, name) == "true"; }

std::size_t Number(const Call& call, const std::string& name, std::size_t number) {
  const std::string text = Field(call, name);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (text.empty() || (error == std::errc() && *end == '\0')) return number;
  throw Exception({ErrorCode::invalid_argument, name + " must be a whole number"});
}

RowChoice ChosenRows(const Call& call) {
  return {Number(call, "from", 0), Number(call, "count", kMaxReplyRows), Flag(call, "spread")};
}

Job JobOf(const Call& call) { return {Field(call, "job"), std::string(call.sql)}; }

// TICK or RUN on a copy would call the host's C++ systems from one of the server's threads.
void RequireQueryOrChange(const std::string& sql) {
  static constexpr auto kStarts = std::to_array<std::string_view>(
      {"(", "SELECT", "WITH", "VALUES", "INSERT", "UPDATE", "DELETE", "CLONE", "EXPLAIN"});
  const auto starts_with = [&](std::string_view start) {
    return strncasecmp(sql.c_str(), start.data(), start.size()) == 0;
  };
  if (std::ranges::any_of(kStarts, starts_with)) return;
  throw Exception({ErrorCode::not_allowed,
                   "only a query, INSERT, UPDATE or DELETE can run on a copy of the world"});
}

}  // namespace

std::string Routes::Reply(const Call& call) {
  ChosenRows(call);  // so that a write is not run and then refused
  if (call.name == "info") return Info();
  if (call.name == "read") return Table(call, Read(call));
  if (call.name == "write") return Table(call, Write(call));
  if (call.name == "scratch") return Table(call, RunInScratch(call));
  if (call.name == "rows") return Table(call, Kept(call));
  if (call.name == "open") {
    Open(call);
  } else if (call.name == "close") {
    scratches_.Put(Field(call, "world"), nullptr);
  } else if (call.name == "cancel") {
    watchdog_.Cancel(Field(call, "job"));
  } else {
    throw Exception({ErrorCode::unknown_name, "there is no such call"});
  }
  return "{}";
}

std::string Routes::Info() const {
  std::string all;
  std::string reserved;
  for (const std::string_view word : keywords()) {
    all += (all.empty() ? "" : ",") + tools::JsonString(word);
    if (quote_name(word) != word)
      reserved += (reserved.empty() ? "" : ",") + tools::JsonString(word);
  }
  return R"({"version":)" + tools::JsonString(version()) + R"(,"writable":)" +
         tools::JsonValue(allow_writes_) + R"(,"keywords":[)" + all + R"(],"reserved":[)" +
         reserved + "]}";
}

std::string Routes::Table(const Call& call, const Answer& answer) {
  const TableReply reply = WriteTable(answer, ChosenRows(call));
  const bool keeps = Flag(call, "keep") && reply.rows < answer.result.row_count();
  const std::string name = std::to_string(keeps ? ++last_kept_ : 0);
  if (keeps) kept_.Put(name, std::make_shared<Answer>(answer));
  return R"({"kept":)" + name + "," + reply.members + "}";
}

Answer Routes::Read(const Call& call) {
  World snapshot = host_.Snapshot();
  return watchdog_.Run(snapshot, JobOf(call)).value();
}

Answer Routes::Write(const Call& call) {
  if (!allow_writes_) {
    throw Exception({ErrorCode::not_allowed, "this explorer is read-only",
                     "a host program allows writes with ExplorerOptions::allow_writes"});
  }
  return host_.RunInWorld(JobOf(call)).value();
}

Answer Routes::RunInScratch(const Call& call) {
  const std::shared_ptr<Scratch> scratch = scratches_.Find(Field(call, "world"));
  if (scratch == nullptr) {
    throw Exception({ErrorCode::unknown_name, "this page's own world is gone", "reload the page"});
  }
  Job job = JobOf(call);
  job.is_single_statement = scratch->is_copy;
  if (scratch->is_copy) RequireQueryOrChange(job.sql);
  const std::scoped_lock lock(scratch->in_use);
  return watchdog_.Run(scratch->world, job).value();
}

Answer Routes::Kept(const Call& call) {
  if (const std::shared_ptr<Answer> answer = kept_.Find(Field(call, "kept"))) return *answer;
  throw Exception(
      {ErrorCode::unknown_name, "this result has made way for newer ones", "run the query again"});
}

void Routes::Open(const Call& call) {
  auto scratch = std::make_shared<Scratch>();
  scratch->is_copy = Flag(call, "copy");
  scratch->world = scratch->is_copy ? host_.Fork() : World({.memory_limit = kLessonMemoryBytes});
  scratches_.Put(Field(call, "world"), std::move(scratch));
}

}  // namespace entable::explorer
