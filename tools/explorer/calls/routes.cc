#include "tools/explorer/calls/routes.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <new>
#include <utility>

#include "entable/detail/file_ban.h"
#include "entable/detail/strings.h"
#include "entable/syntax.h"
#include "tools/explorer/calls/reply.h"
#include "tools/shared/csv.h"
#include "tools/shared/dump.h"
#include "tools/shared/json.h"

namespace entable::explorer {
namespace {

std::string Field(const Call& call, const std::string& name) {
  const auto found = call.fields.find(name);
  return found == call.fields.end() ? "" : found->second;
}

bool Has(const Call& call, const std::string& name) { return !Field(call, name).empty(); }
bool Flag(const Call& call, const std::string& name) { return Field(call, name) == "true"; }

template <typename T>
T Number(const Call& call, const std::string& name, T number) {
  const std::string text = Field(call, name);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (text.empty() || (error == std::errc() && *end == '\0' && text[0] != '-')) return number;
  throw Exception({ErrorCode::invalid_argument, name + " must be a whole number"});
}

RowChoice ChosenRows(const Call& call) {
  return {Number<std::size_t>(call, "from", 0), Number(call, "count", kMaxReplyRows),
          Flag(call, "spread")};
}

Answer Timed(const std::function<Result<QueryResult>()>& query) {
  const Clock::time_point start = Clock::now();
  const QueryResult result = query().value();
  return {result, Clock::now() - start, result.warnings()};
}

template <typename Words>
std::string JsonList(const Words& words) {
  std::string list;
  for (const std::string_view word : words)
    list += (list.empty() ? "" : ",") + tools::JsonString(word);
  return "[" + list + "]";
}

void Append(std::vector<std::string>& warnings, const std::vector<std::string>& more) {
  warnings.insert(warnings.end(), more.begin(), more.end());
}

void AppendToFile(std::string& file, std::string_view text) {
  if (file.size() + text.size() > kMaxFileBytes) {
    throw Exception({ErrorCode::out_of_range, "the file would be longer than 256 MiB",
                     "the entable command can write one of any length"});
  }
  file += text;
}

// TICK or RUN on a copy would call the host's C++ systems from one of the server's threads.
void RequireQueryOrChange(const Script& script) {
  const std::vector<StatementOutline>& all = script.statements();
  if (all.size() == 1 && (all[0].asks || all[0].has_plan) && !all[0].runs_systems) return;
  throw Exception({ErrorCode::not_allowed,
                   "only a query, INSERT, UPDATE or DELETE can run on a copy of the world"});
}

// The page may neither end a transaction of the host's, nor leave the host inside one of its own.
void Confine(World& world, const std::function<void()>& work, std::vector<std::string>& warnings) {
  if (const Result<void> usable = world.run_script(""); !usable) {
    throw Exception({usable.error().code, "the host cannot run it now: " + usable.error().message});
  }
  if (internal::IsInTransaction(world)) {
    throw Exception(
        {ErrorCode::transaction, "the host cannot run it now: it has a transaction open"});
  }
  const internal::FileBan ban(world);
  const auto roll_back = [&] {
    if (!internal::IsInTransaction(world)) return;
    world.query("ROLLBACK").value();
    warnings.emplace_back(
        "the transaction was left open, and has been rolled back; run BEGIN and COMMIT together");
  };
  try {
    work();
  } catch (...) {
    roll_back();
    throw;
  }
  roll_back();
}

}  // namespace

std::size_t MostBodyBytes(std::string_view call) {
  return call == "load" || call == "import" || call == "run" ? kMaxFileBytes : kMaxBodyBytes;
}

Routes::Routes(Host& host, bool allow_writes) : host_(host), allow_writes_(allow_writes) {
  const World snapshot = host.Snapshot();  // so that a world that cannot be read is refused at once
  if (allow_writes) moments_.Mark("start", snapshot);
}

Reply Routes::Serve(const Call& call) {
  struct Route {
    std::string_view name;
    std::string (Routes::*serve)(const Call&);
    bool gives_file = false;
  };
  static constexpr auto kRoutes = std::to_array<Route>({{"info", &Routes::Info},
                                                        {"read", &Routes::Read},
                                                        {"write", &Routes::Write},
                                                        {"run", &Routes::Run},
                                                        {"plan", &Routes::Plan},
                                                        {"outline", &Routes::Outline},
                                                        {"matches", &Routes::Matches},
                                                        {"members", &Routes::Members},
                                                        {"locate", &Routes::Locate},
                                                        {"open", &Routes::Open},
                                                        {"scratch", &Routes::RunInScratch},
                                                        {"close", &Routes::Close},
                                                        {"rows", &Routes::Rows},
                                                        {"counts", &Routes::Counts},
                                                        {"cancel", &Routes::Cancel},
                                                        {"load", &Routes::Load},
                                                        {"import", &Routes::Import},
                                                        {"mark", &Routes::Mark},
                                                        {"restore", &Routes::Restore},
                                                        {"csv", &Routes::Csv, true},
                                                        {"save", &Routes::Save, true},
                                                        {"dump", &Routes::Dump, true}});
  try {
    const auto route = std::ranges::find(kRoutes, call.name, &Route::name);
    if (route == kRoutes.end()) throw Exception({ErrorCode::unknown_name, "there is no such call"});
    ChosenRows(call);  // so that a write is not run and then refused
    std::string body = (this->*route->serve)(call);
    return {route->gives_file ? std::move(body) : "{" + body + "}", route->gives_file};
  } catch (const Exception& failure) {
    return {WriteError(failure.error())};
  } catch (const std::bad_alloc&) {
    return {WriteError({ErrorCode::out_of_memory, "out of memory"})};
  }
}

void Routes::InHost(const Call& call, std::vector<std::string>& warnings, const Work& work) {
  if (!allow_writes_) {
    throw Exception({ErrorCode::not_allowed, "this explorer is read-only",
                     "a host program allows writes with ExplorerOptions::allow_writes"});
  }
  host_.WithWorld(
      [&](World& world) { Confine(world, [&] { Watch(call, world, work); }, warnings); });
}

void Routes::Watch(const Call& call, World& world, const Work& work) {
  host_.Watch(world, Field(call, "job"), [&] { work(world); });
}

void Routes::Reading(const Call& call, const Work& work) {
  if (Has(call, "world")) {
    const std::shared_ptr<Scratch> scratch = FindScratch(call);
    const std::scoped_lock lock(scratch->in_use);
    return Watch(call, scratch->world, work);
  }
  World snapshot = host_.Snapshot();
  if (Has(call, "tick"))
    snapshot = CopyAt(call, snapshot, Number<std::int64_t>(call, "tick", 0)).snapshot();
  Watch(call, snapshot, work);
}

std::shared_ptr<Routes::Scratch> Routes::FindScratch(const Call& call) {
  if (std::shared_ptr<Scratch> scratch = scratches_.Find(Field(call, "world"))) return scratch;
  throw Exception({ErrorCode::unknown_name, "this page's own world is gone", "reload the page"});
}

World Routes::CopyAt(const Call& call, const World& present, std::int64_t tick) {
  World copy = present.fork();
  Watch(call, copy, [&](World& world) { moments_.GoTo(world, tick); });
  return copy;
}

std::shared_ptr<Answer> Routes::FindKept(const Call& call) {
  if (std::shared_ptr<Answer> answer = kept_.Find(Field(call, "kept"))) return answer;
  throw Exception(
      {ErrorCode::unknown_name, "this result has made way for newer ones", "run the query again"});
}

std::string Routes::Table(const Call& call, const Answer& answer) {
  const TableReply reply = WriteTable(answer, ChosenRows(call));
  const bool keeps = (Flag(call, "hold") && !answer.result.columns().empty()) ||
                     (Flag(call, "keep") && reply.rows < answer.result.row_count());
  const std::string name = std::to_string(keeps ? ++last_kept_ : 0);
  if (keeps) kept_.Put(name, std::make_shared<Answer>(answer));
  return R"("kept":)" + name + "," + reply.members;
}

std::string Routes::ReadTable(const Call& call,
                              const std::function<Result<QueryResult>(World&)>& query) {
  Answer answer;
  Reading(call, [&](World& world) { answer = Timed([&] { return query(world); }); });
  return Table(call, answer);
}

std::string Routes::WriteTo(const Call& call,
                            const std::function<Result<QueryResult>(World&)>& query) {
  Answer answer;
  std::vector<std::string> warnings;
  InHost(call, warnings, [&](World& world) { answer = Timed([&] { return query(world); }); });
  Append(answer.warnings, warnings);
  return Table(call, answer);
}

std::string Routes::Info(const Call& /*call*/) {
  std::vector<std::string_view> reserved;
  std::ranges::copy_if(keywords(), std::back_inserter(reserved),
                       [](std::string_view word) { return quote_name(word) != word; });
  return R"("version":)" + tools::JsonString(version()) + R"(,"writable":)" +
         tools::JsonValue(allow_writes_) + R"(,"keywords":)" + JsonList(keywords()) +
         R"(,"reserved":)" + JsonList(reserved) + R"(,"catalogue":)" +
         JsonList(internal::SystemTableNames());
}

std::string Routes::Read(const Call& call) {
  if (Has(call, "world")) return RunInScratch(call);
  return ReadTable(call, [&](World& world) { return world.query(call.body); });
}

std::string Routes::Write(const Call& call) {
  return WriteTo(call, [&](World& world) { return world.query(call.body); });
}

std::string Routes::Run(const Call& call) {
  const ScriptPlace from = {Number<std::size_t>(call, "statement", 0),
                            Number<std::int64_t>(call, "done", 0),
                            Number<std::int64_t>(call, "ticks", 0)};
  const bool is_own = Has(call, "world");
  std::optional<Script> script;
  Reading(call, [&](World& world) { script.emplace(world, call.body); });
  if (is_own && FindScratch(call)->is_copy) RequireQueryOrChange(*script);
  const Script unrun = *script;
  const auto attempt = [&](const std::function<void(const Work&)>& in_world) {
    script = unrun;
    try {
      in_world([&](World& world) { script->RunSlice(world, from); });
      return std::optional<Error>();
    } catch (const Exception& failure) {
      return std::optional(failure.error());
    }
  };
  const bool may_read = is_own || script->only_asks();
  std::optional<Error> failure;
  std::vector<std::string> warnings;
  if (may_read) failure = attempt([&](const Work& work) { Reading(call, work); });
  const bool writes =
      !may_read || (!is_own && allow_writes_ && failure && failure->code == ErrorCode::not_allowed);
  if (writes) failure = attempt([&](const Work& work) { InHost(call, warnings, work); });
  Append(script->answer().warnings, warnings);
  if (failure || script->rest()) script->answer().result = {};
  return Table(call, script->answer()) + "," + WriteProgress(*script) + R"(,"wrote":)" +
         tools::JsonValue(writes) +
         (failure ? R"(,"failure":{)" + WriteProblem(*failure) + "}" : "");
}

std::string Routes::Plan(const Call& call) {
  World copy = host_.Snapshot().fork();
  Answer answer;
  Watch(call, copy, [&](World& world) {
    Script script(world, call.body);
    script.Measure(world);
    answer = script.answer();
  });
  return Table(call, answer);
}

std::string Routes::Outline(const Call& call) {
  std::string members;
  Reading(call, [&](World& world) { members = WriteOutline(Script(world, call.body), call.body); });
  return members;
}

std::string Routes::Matches(const Call& call) {
  return ReadTable(call, [&](World& world) {
    return Flag(call, "systems") ? internal::MatchesOfSystems(world)
                                 : internal::MatchesOfScript(world, call.body);
  });
}

std::string Routes::Members(const Call& call) {
  return ReadTable(call, internal::MembersOfArchetypes);
}

std::string Routes::Locate(const Call& call) {
  return ReadTable(call, [&](World& world) {
    RequireQueryOrChange(Script(world, call.body));
    std::vector<Entity> entities;
    for (const auto [id] : world.query(call.body).value().rows<Entity>()) entities.push_back(id);
    return internal::LocateEntities(world, entities);
  });
}

std::string Routes::Open(const Call& call) {
  auto scratch = std::make_shared<Scratch>();
  scratch->is_copy = Flag(call, "copy");
  TickRange ticks;
  std::int64_t tick = 0;
  if (scratch->is_copy) {
    World present = host_.Snapshot();
    ticks = moments_.Ticks(present);
    tick =
        std::clamp(Number(call, "tick", ticks.last), std::min(ticks.first, ticks.last), ticks.last);
    scratch->world = CopyAt(call, present, tick);
  } else {
    scratch->world = World({.memory_limit = kLessonMemoryBytes});
  }
  scratches_.Put(Field(call, "world"), std::move(scratch));
  return R"("tick":)" + std::to_string(tick) + R"(,"earliest":)" + std::to_string(ticks.first) +
         R"(,"latest":)" + std::to_string(ticks.last);
}

std::string Routes::RunInScratch(const Call& call) {
  const bool is_copy = FindScratch(call)->is_copy;
  return ReadTable(call, [&](World& world) {
    if (is_copy) RequireQueryOrChange(Script(world, call.body));
    return world.query(call.body);
  });
}

std::string Routes::Close(const Call& call) {
  scratches_.Put(Field(call, "world"), nullptr);
  return "";
}

std::string Routes::Rows(const Call& call) { return Table(call, *FindKept(call)); }

std::string Routes::Counts(const Call& call) {
  return WriteCounts(FindKept(call)->result, Number<std::size_t>(call, "column", 0));
}

std::string Routes::Cancel(const Call& call) {
  host_.Cancel(Field(call, "job"));
  return "";
}

std::string Routes::Load(const Call& call) {
  const std::string empty = Flag(call, "empty") ? World().save().value().bytes : "";
  const std::string_view bytes = Flag(call, "empty") ? empty : call.body;
  std::vector<std::string> warnings;
  InHost(call, warnings, [&](World& world) {
    internal::RequireWritable(world).value();
    Append(warnings, world.load(bytes).value());
    moments_.NoteLoad(bytes);
  });
  return R"("warnings":)" + JsonList(warnings);
}

std::string Routes::Import(const Call& call) {
  return WriteTo(call, [&](World& world) {
    const std::string name = Field(call, "name");
    const std::string sql = "CREATE COMPONENT " + quote_name(Field(call, "component")) +
                            " AS SELECT * FROM " + internal::Quote(name, '\'');
    return internal::QueryWithFile(world, sql, name, call.body);
  });
}

std::string Routes::Mark(const Call& call) {
  std::vector<std::string> warnings;
  InHost(call, warnings, [&](World& world) { moments_.Mark(Field(call, "name"), world); });
  return "";
}

std::string Routes::Restore(const Call& call) {
  std::vector<std::string> warnings;
  InHost(call, warnings, [&](World& world) {
    internal::RequireWritable(world).value();
    Append(warnings, moments_.Restore(Field(call, "name"), world));
  });
  return R"("warnings":)" + JsonList(warnings);
}

std::string Routes::Csv(const Call& call) {
  const QueryResult result = FindKept(call)->result;
  std::string text = tools::CsvHeader(result);
  for (std::size_t row = 0; row < result.row_count(); ++row)
    AppendToFile(text, tools::CsvRow(result, row));
  return text;
}

std::string Routes::Save(const Call& call) {
  std::string bytes;
  Reading(call, [&](World& world) { bytes = world.save().value().bytes; });
  return bytes;
}

std::string Routes::Dump(const Call& call) {
  std::string text;
  Reading(call, [&](World& world) {
    tools::DumpWorld(world, [&](const std::string& sql) {
      AppendToFile(text, sql + ";\n");
    }).value();
  });
  return text;
}

}  // namespace entable::explorer
