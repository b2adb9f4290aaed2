#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "common/memory_account.h"
#include "common/strings.h"
#include "engine/formats/table_file.h"
#include "engine/session/changes/recording.h"
#include "entable/syntax.h"
#include "tests/support/expression_trial.h"
#include "tests/support/sample.h"
#include "tests/support/saved_blocks.h"

namespace entable::test {
namespace {

void Promise(bool kept, std::string_view promise, std::string_view details = {}) {
  if (kept) return;
  std::cerr << "broken promise: " << promise << '\n' << details << '\n';
  std::abort();
}

bool IsUtf8(std::string_view text) {
  return internal::FindInvalidUtf8(text) == std::string_view::npos;
}

Options Confined(bool allow_files) {
  return {.allow_files = allow_files, .memory_limit = std::size_t{16} << 20, .timeout_ms = 200};
}

template <typename T>
bool RanOut(const Result<T>& result) {
  return !result && (result.error().code == ErrorCode::timeout ||
                     result.error().code == ErrorCode::out_of_memory);
}

template <typename T>
void RequireSuccess(const Result<T>& result, std::string_view promise) {
  if (!result) Promise(RanOut(result), promise, result.error().message);
}

World SampleWithoutHurry(const Mode& mode, bool allow_files) {
  // On a busy machine, even these statements may meet the timeout.
  const std::string bytes = MakeSampleWorld(mode, {}).save()->bytes;
  World world = internal::WorldAccess::Make(Confined(allow_files), mode.tuning);
  world.load(bytes).value();
  return world;
}

Result<QueryResult> Attempt(World& world, std::string_view sql) {
  Result<QueryResult> result = world.query(sql);
  if (result) return result;
  const Error& error = result.error();
  const std::string description = error.describe(sql);
  Promise(error.code != ErrorCode::internal, "no error is internal", description);
  Promise(error.offset + error.length <= sql.size(), "an error lies in its text", description);
  Promise(IsUtf8(error.message + error.hint), "a message is UTF-8", description);
  return result;
}

void RunIfPossible(World& world, std::string_view sql) { static_cast<void>(Attempt(world, sql)); }

void RequireSound(World& world) {
  RequireSuccess(world.check(), "the world stays whole");
  const Result<SavedWorld> saved = world.save();
  RequireSuccess(saved, "a world can be saved");
  if (!saved) return;
  World loaded;
  RequireSuccess(loaded.load(saved->bytes), "what was saved can be loaded");
  Promise(loaded.save()->bytes == saved->bytes, "a loaded world is the one that was saved");
}

void UseIfTaken(World& world, const Result<std::vector<std::string>>& loaded) {
  if (!loaded) {
    const Error& error = loaded.error();
    Promise(error.code == ErrorCode::bad_file || error.code == ErrorCode::limit || RanOut(loaded),
            "a world is refused as bad or too large", error.message);
    return;
  }
  RequireSound(world);
  RunIfPossible(world, "SELECT * FROM sys.schema; TICK");
  if (const auto components = Attempt(world, "SELECT name FROM sys.components")) {
    for (const auto& [name] : components->rows<std::string>()) {
      RunIfPossible(world, "SELECT * FROM " + quote_name(name));
      RunIfPossible(world, Cat({"INSERT INTO ", quote_name(name), " DEFAULT VALUES"}));
    }
  }
  RunIfPossible(world, "DELETE FROM {} WHERE entity < #4");
  RequireSuccess(world.check(), "the world stays whole");
}

// Whether nothing in the query can depend on the order in which rows are found.
bool HasOneAnswer(std::string_view sql) {
  const std::string text = internal::FoldCase(sql);
  return (text.starts_with("select") || text.starts_with("with")) &&
         std::ranges::none_of(
             std::array{"insert", "update", "delete", "limit", "offset", "random", "sys", "sum",
                        "avg", "stddev", "var", "arg_m", "string_agg"},
             [&](const char* word) { return text.find(word) != std::string::npos; });
}

Lines SortedRows(const QueryResult& result) {
  Lines rows = FormatRows(result);
  // Either of 0 and -0 may stand for a group.
  for (std::string& row : rows) std::erase(row, '-');
  return Sorted(rows);
}

void CompareWithPlainPlan(const World& world, std::string_view sql, const QueryResult& result) {
  constexpr std::size_t kMostCells = 2000;
  if (!HasOneAnswer(sql) || result.row_count() * result.columns().size() > kMostCells) return;
  World plain = world.fork();
  RunIfPossible(plain, "SET optimizer = off");
  const Result<QueryResult> expected = Attempt(plain, sql);
  if (!expected) return;
  Promise(SortedRows(*expected) == SortedRows(result), "the optimiser changes no answer",
          Cat({sql, "\n", DescribeDifference(SortedRows(*expected), SortedRows(result))}));
}

// Runs `statement` on a file that holds the input, whose quoted name goes between the parts.
void ImportFile(std::string_view input, std::string_view before, std::string_view after) {
  static const World sample = SampleWithoutHurry(ModeNamed("tiny_pages"), true);
  static const std::string sample_bytes = sample.save()->bytes;
  static const int file = memfd_create("input", 0);
  Promise(
      ftruncate(file, 0) == 0 && pwrite(file, input.data(), input.size(), 0) == std::ssize(input),
      "the input can be written");
  World world = sample.fork();
  if (Attempt(world, Cat({before, " '/proc/self/fd/", std::to_string(file), "' ", after}))) {
    RequireSound(world);
  } else {
    Promise(world.save()->bytes == sample_bytes, "a refused file changes nothing");
  }
}

Lines CellsOf(const internal::Rows& rows) {
  Lines cells;
  for (const internal::ColumnBuffer& column : rows.columns) {
    Promise(column.size() == rows.size, "all columns are of one length");
    for (std::size_t row = 0; row < rows.size; ++row) {
      const Value value = column.view().ValueAt(row);
      cells.push_back(value.is_null() ? "NULL" : "=" + to_string(value));
      Promise(IsUtf8(cells.back()), "text is UTF-8", cells.back());
    }
  }
  return cells;
}

void ReadAndWriteBack(std::string_view input, const internal::FileOptions& options) {
  internal::TableData read;
  try {
    // A compressed input may stand for a great deal.
    const internal::MemoryAccount::Owner account = internal::MemoryAccount::Open();
    account->set_limit(std::size_t{64} << 20);
    const internal::AccountScope scope(account.get());
    read = internal::ReadTableBytes("input", std::string(input), options);
  } catch (const internal::Failure& failure) {
    Promise(failure.code == ErrorCode::bad_file || failure.code == ErrorCode::limit ||
                failure.code == ErrorCode::out_of_memory,
            "a file is refused as bad or too large", failure.message);
    Promise(IsUtf8(failure.message + failure.hint), "a message is UTF-8", failure.message);
    return;
  }
  const Lines cells = CellsOf(read.rows);
  if (cells.empty()) return;
  std::vector<internal::WantedField> fields;
  for (const Column& column : read.columns) fields.push_back({"C", column.name, column.type});
  // A column whose name is full of NULs would pass for UTF-16.
  const internal::FileOptions usual{.format = options.format,
                                    .encoding = internal::FileEncoding::kUtf8,
                                    .is_plain_text = options.is_plain_text};
  const std::string written = internal::WriteTableBytes(usual, read.columns, read.rows);
  const Lines again = CellsOf(internal::ReadTableBytes("written", written, usual, fields).rows);
  Promise(again == cells, "what is written reads back", written + DescribeDifference(cells, again));
}

constexpr std::string_view kCopyEveryType =
    "COPY {Pos, OPTIONAL Vel, OPTIONAL Crew, OPTIONAL Kin, OPTIONAL Idle} FROM";

}  // namespace

void FuzzSql(std::string_view input) {
  static const std::array samples = {SampleWithoutHurry(ModeNamed("default"), false),
                                     SampleWithoutHurry(ModeNamed("sparse"), false),
                                     SampleWithoutHurry(ModeNamed("tiny_pages"), false)};
  is_complete(input);
  World world = samples[input.size() % samples.size()].fork();
  // A view may hide what makes a query's answer depend on its plan.
  const bool has_views = internal::FoldCase(input).find("view") != std::string::npos;
  bool may_have_changed = false;
  for (const std::string& sql : SplitStatements(input)) {
    const Result<QueryResult> result = Attempt(world, sql);
    if (result && !has_views) CompareWithPlainPlan(world, sql, *result);
    may_have_changed |= (result || result.error().code != ErrorCode::syntax) && !HasOneAnswer(sql);
    if (RanOut(result)) break;
  }
  if (may_have_changed) RequireSound(world);
}

void FuzzCsv(std::string_view input) {
  static const auto options = std::to_array<internal::FileOptions>({
      {},
      {.header = false},
      {.decimal = ',', .quote = '\'', .null = "NA"},
      {.delimiter = ' ', .quote = std::nullopt, .skip = 1, .all_text = true},
      {.delimiter = internal::kRunsOfBlanks},
      {.types = {{"a", Type::int32}}, .is_plain_text = true},
  });
  for (const internal::FileOptions& each : options) ReadAndWriteBack(input, each);
  ImportFile(input, kCopyEveryType, "(format 'csv')");
}

void FuzzJson(std::string_view input) {
  ReadAndWriteBack(input, {.format = internal::FileFormat::kJson});
  ReadAndWriteBack(input, {.format = internal::FileFormat::kJsonLines, .all_text = true});
  for (const char* path : {"layers.objects", "*", "a[-1].*"}) {
    ReadAndWriteBack(
        input, {.format = internal::FileFormat::kJson, .path = internal::ParseJsonPath(path)});
  }
  ImportFile(input, kCopyEveryType, "(format 'json')");
  if (!IsUtf8(input)) return;
  World world(Confined(false));
  const auto found = world.query("SELECT json_extract(?, '$.a[-1]')", std::string(input));
  Promise(found || RanOut(found) || found.error().code == ErrorCode::invalid_argument,
          "json_extract refuses only what is not JSON");
}

void FuzzFlecs(std::string_view input) { ImportFile(input, "IMPORT FLECS", ""); }

void FuzzExpressions(std::string_view input) {
  std::size_t next = 0;
  const Choose choose = [&](std::size_t limit) -> std::size_t {
    return next < input.size() ? static_cast<unsigned char>(input[next++]) % limit : 0;
  };
  const std::string fault = TryExpressions(choose, 1 + choose(48), 3).fault;
  Promise(fault.empty(), "a loop gives what a tree does", fault);
}

void FuzzLoad(std::string_view input) {
  World world = internal::WorldAccess::Make(Confined(false), ModeNamed("tiny_pages").tuning);
  const auto loaded =
      world.load(input.substr(0, 8).ends_with("ENTABLE") ? std::string(input) : PackContent(input));
  UseIfTaken(world, loaded);
}

void FuzzApply(std::string_view input) {
  constexpr std::size_t kFingerprintBytes = 8;
  if (input.size() < 2 * kFingerprintBytes) return;
  static const World kSample = SampleWithoutHurry(ModeNamed("tiny_pages"), false);
  static const std::string kStart = ContentOfSaved(kSample.diff(kSample).value());
  std::string content = kStart.substr(0, kFingerprintBytes) += input.substr(kFingerprintBytes);
  World world = kSample.fork();
  auto applied = world.apply(PackPatch(content));
  if (const std::size_t at =
          applied ? std::string::npos : applied.error().message.find("but gives ");
      at != std::string::npos &&
      applied.error().message.starts_with("cannot apply the patch: it promises")) {
    content.resize(content.size() - kFingerprintBytes);
    internal::AppendLittleEndian(content, std::stoull(applied.error().message.substr(at + 10)),
                                 kFingerprintBytes);
    applied = world.apply(PackPatch(content));
  }
  if (applied) {
    World undone = world.fork();
    const Result<std::string> reverse = kSample.diff(world);
    if (reverse) RequireSuccess(undone.apply(*reverse), "a patch can be undone");
  }
  UseIfTaken(world, applied);
}

void FuzzRecording(std::string_view input) {
  // A whole world, and then the patch that leads to the next.
  static const Lines kContents = [] {
    World world = MakeSampleWorld(ModeNamed("default"), {});
    Lines contents;
    for (const char* sql :
         {"TICK", "DELETE FROM {Heat}", "TICK", "DROP VIEW Rich; TICK", "CREATE COMPONENT New"}) {
      const World before = world.snapshot();
      world.query(sql).value();
      contents.insert(contents.end(), {before.save()->bytes, world.diff(before).value()});
    }
    return contents;
  }();
  if (input.empty()) return;
  World world = internal::WorldAccess::Make(Confined(false), ModeNamed("tiny_pages").tuning);
  world.query("SET history = " + std::to_string(input[0] & 3)).value();
  std::string bytes = internal::FileHeader(internal::FileKind::kRecording);
  internal::FrameChain chain;
  for (std::size_t i = 1; i + 2 < input.size() && i < 60; i += 3) {
    const std::size_t choice = static_cast<unsigned char>(input[i]) % kContents.size();
    const std::string content = kContents[choice].substr(input[i + 2] == 1 ? 9 : 0);
    bytes += chain.NextHeader(
        static_cast<internal::FileKind>((choice + (input[i + 2] == 2 ? 1 : 0)) % 2), content.size(),
        input[i + 1]);
    bytes += content;
  }
  const auto loaded = world.load(bytes);
  RunIfPossible(
      world,
      "SELECT * FROM changes(Pos, TICK current_tick() - 1); RESTORE TICK current_tick() - 1");
  UseIfTaken(world, loaded);
}

}  // namespace entable::test
