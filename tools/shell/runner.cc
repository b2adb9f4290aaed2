#include "tools/shell/runner.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "tools/shell/streams.h"
#include "tools/shell/table.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

using Clock = std::chrono::steady_clock;
using Warnings = std::vector<std::string>;

constexpr unsigned kMostThreads = 256;  // that SET threads takes

bool StartsWithWrite(std::string_view sql) {
  const std::string word = LowerCase(Trim(sql).substr(0, 6));
  return word == "insert" || word == "update" || word == "delete";
}

void ReportTime(std::chrono::duration<double, std::milli> time) {
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "time: %.3f ms", time.count());
  Report(text.data());
}

void ReportWarnings(const Warnings& warnings, const Source& source) {
  for (const std::string& warning : warnings)
    Report((source.name.empty() ? "" : source.name + ": ") + "warning: " + warning);
}

Result<Warnings> RunLoad(const std::string& path, World& world) {
  const Result<QueryResult> result = world.query("LOAD " + Quote(path, '\''));
  if (!result) return result.error();
  return result->warnings();
}

// A read-only world refuses LOAD.
Result<Warnings> LoadBytesOf(const std::string& path, World& world) {
  std::error_code fault;
  const std::uintmax_t size = std::filesystem::file_size(path, fault);
  if (!fault) {
    std::string bytes(size, '\0');
    if (std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
      return world.load(bytes);
    fault.assign(errno, std::generic_category());
  }
  return Error{ErrorCode::io, "cannot read '" + path + "': " + fault.message()};
}

World OpenWorld(bool read_only) {
  World world({.allow_files = true, .read_only = read_only, .on_progress = ShowProgress});
  const unsigned cores = std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads);
  world.run_script("SET threads = " + std::to_string(cores)).value();
  return world;
}

}  // namespace

Runner::Runner(bool read_only) : read_only_(read_only), world_(OpenWorld(read_only)) {}

Outcome Runner::RunSql(std::string_view sql, const Source& source) {
  bool is_write = StartsWithWrite(sql);
  Clock::time_point start = Clock::now();
  const Result<void> status = world_.run_script(sql, [&](const QueryResult& result) {
    const Clock::duration time = Clock::now() - start;
    if (display_.prints_results) Show(result, std::exchange(is_write, false));
    ReportWarnings(result.warnings(), source);
    if (display_.timer) ReportTime(time);
    Flush();
    start = Clock::now();
  });
  return status ? Outcome::kDone : ReportError(status.error(), sql, source);
}

Outcome Runner::LoadWorld(const std::string& path) {
  const Result<Warnings> loaded = read_only_ ? LoadBytesOf(path, world_) : RunLoad(path, world_);
  Flush();
  if (loaded) {
    ReportWarnings(*loaded, {.name = path});
    return Outcome::kDone;
  }
  Error error = loaded.error();
  error.line = 0;  // the user never saw the statement
  return ReportError(std::move(error), {}, {.name = path});
}

void Runner::Show(const QueryResult& result, bool is_write) {
  if (!result.columns().empty()) ShowRows(result);
  if (!display_.interactive) return;
  if (is_write || result.changed() > 0) Print(std::to_string(result.changed()) + " changed\n");
}

void Runner::ShowRows(const QueryResult& result) {
  const bool is_aligned = display_.format == Format::kTable || display_.format == Format::kMarkdown;
  if (std::exchange(has_shown_rows_, true) && is_aligned && !display_.interactive) Print("\n");
  if (display_.interactive && display_.format == Format::kTable) {
    PrintShortTable(result, TerminalWidth());
  } else {
    PrintResult(result, display_.format);
  }
}

Outcome ReportError(Error error, std::string_view text, const Source& source) {
  std::string place = source.name;
  if (error.line != 0) {
    error.line += source.line - 1;
    place += ":" + std::to_string(error.line) + ":" + std::to_string(error.column);
  }
  Report((source.name.empty() ? "" : place + ": ") + "error: " + error.describe(text));
  return Outcome::kFailed;
}

}  // namespace entable::shell
