#include "engine/session/save/save_load.h"

#include <algorithm>
#include <utility>

#include "common/platform/files.h"
#include "common/strings.h"
#include "engine/session/changes/patch.h"
#include "engine/session/changes/recording.h"
#include "engine/session/save/blocks.h"
#include "engine/session/save/loaded_sql.h"
#include "engine/session/save/merge.h"
#include "engine/session/save/schema_differences.h"
#include "engine/session/save/world_format.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

void WarnOfUnsavedPast(const Timeline& timeline, std::vector<std::string>& warnings) {
  std::vector<std::string> names;
  for (const auto& [key, snapshot] : timeline.snapshots()) names.push_back(snapshot.name);
  if (!names.empty()) {
    warnings.push_back(
        Concat("snapshots are not saved: ", Abbreviate(JoinStrings(names, ", "), 200)));
  }
  if (!timeline.ticks().empty()) {
    warnings.push_back(Concat("the history is not saved: ticks ",
                              timeline.ticks().front()->counters().tick, " to ",
                              timeline.ticks().back()->counters().tick));
  }
}

void WarnOfDroppedSystems(const Catalog& open, const Catalog& loaded,
                          std::vector<std::string>& warnings) {
  for (const System* system : open.systems()) {
    const System* successor = loaded.FindSystem(system->name);
    if (system->host == nullptr || (successor != nullptr && successor->host != nullptr)) continue;
    warnings.push_back(Concat("the C++ system ", system->name,
                              " is dropped: the world that was saved did not have it"));
  }
}

void WarnOfReplacedLogic(const Catalog& open, const Catalog& loaded,
                         std::vector<std::string>& warnings) {
  const auto warn = [&](std::string_view what, const std::vector<std::string>& names) {
    if (names.empty()) return;
    warnings.push_back(Concat("the saved world's ", what,
                              " replace this one's, which drops or changes ", ListNames(names),
                              "; IMPORT WORLD keeps them"));
  };
  warn("systems", SystemsLacking(loaded, open));
  warn("indexes", IndexesLacking(loaded, open));
}

void RequireFreeNames(const Session& session, const Catalog& loaded) {
  const auto require = [&](const auto& things) {
    for (const auto* thing : things) {
      if (session.extensions().FindTable(thing->name) == nullptr) continue;
      Fail(ErrorCode::duplicate_name,
           Concat("the saved world has its own ", thing->name, ", the name of an attached table"),
           {}, "detach the table first");
    }
  };
  require(loaded.components());
  require(loaded.views());
  require(loaded.bundles());
}

std::vector<std::string> SaveTo(const Session& session, ByteSink sink) {
  std::vector<std::string> warnings;
  BlockWriter out(sink);
  WriteWorld(out, session.state(), session.timeline().history());
  WarnOfUnsaved(session.state(), warnings);
  WarnOfUnsavedPast(session.timeline(), warnings);
  return warnings;
}

// A saved world or a recording that is yet to be read.
struct Saved {
  std::string_view name;
  SeekableBytes bytes;
};

WorldContent ReadContent(const Session& session, const SeekableBytes& bytes,
                         std::optional<std::int64_t> tick, std::vector<std::string>& warnings) {
  std::uint64_t done = 0;
  const auto source = InOrder(bytes, done);
  BlockReader in(source);
  WorldContent content =
      in.kind() == FileKind::kRecording
          ? ReadRecording(bytes, {tick, session.timeline().history()}, session.state(), warnings)
          : ReadWorld(in, session.state(), warnings);
  if (const std::int64_t saved = content.state.counters().tick; tick && saved != tick)
    Fail(ErrorCode::out_of_range, Concat("it is no recording, and has only tick ", saved));
  CheckLoadedSql(session, content.state.catalog(), warnings, session.files_return());
  std::uint64_t checked = content.state.catalog().version();
  for (const State& past : content.ticks) {
    std::vector<std::string> unheeded;
    if (std::exchange(checked, past.catalog().version()) != past.catalog().version())
      CheckLoadedSql(session, past.catalog(), unheeded, session.files_return());
  }
  return content;
}

// Says what a fault of the content is in.
template <typename Read>
auto Blaming(std::string_view action, Read read) {
  try {
    return read();
  } catch (const Failure& failure) {
    if (!IsFaultOfContent(failure)) throw;
    Fail(ErrorCode::bad_file, Concat("cannot ", action, ": ", Abbreviate(failure.message, 400)), {},
         failure.code == ErrorCode::unsupported ? failure.hint : "");
  }
}

void Install(Session& session, WorldContent content) {
  Timeline timeline = session.timeline();
  timeline.SetHistory(0);
  timeline.SetHistory(content.history);
  for (const State& past : content.ticks) timeline.KeepTick(past);
  for (const System* system : session.catalog().systems()) {
    session.systems().ResetStatistics(system->name);
  }
  session.results().Clear();
  session.timeline() = std::move(timeline);
  session.store().Restore(std::move(content.state));
}

WorldContent ReadReporting(const Session& session, const Saved& saved,
                           std::optional<std::int64_t> tick, std::vector<std::string>& warnings) {
  session.RequireWritable();
  const std::string activity = Concat("loading ", saved.name);
  const std::uint64_t size = saved.bytes.size;
  const auto reporting = [&](std::uint64_t offset, std::span<char> bytes) {
    // The last step is the indexes, which come after the last byte.
    if (offset < size) session.ReportProgress({activity, offset, size});
    return saved.bytes.read_at(offset, bytes);
  };
  WorldContent content = Blaming(Concat("load ", saved.name), [&] {
    return ReadContent(session, {size, reporting}, tick, warnings);
  });
  session.ReportProgress({activity, size, size});
  CheckInterrupt();
  return content;
}

std::vector<std::string> LoadFrom(Session& session, const Saved& saved,
                                  std::optional<std::int64_t> tick) {
  std::vector<std::string> warnings;
  WorldContent content = ReadReporting(session, saved, tick, warnings);
  RequireFreeNames(session, content.state.catalog());
  WarnOfDroppedSystems(session.catalog(), content.state.catalog(), warnings);
  WarnOfReplacedLogic(session.catalog(), content.state.catalog(), warnings);
  Install(session, std::move(content));
  return warnings;
}

ResultPtr MergeFrom(Session& session, const Saved& saved) {
  std::vector<std::string> warnings;
  const WorldContent content = ReadReporting(session, saved, std::nullopt, warnings);
  // The others are about SQL that a merge leaves out.
  std::erase_if(warnings, [](const std::string& each) {
    return each.find(" is left out") == each.npos && !each.starts_with("the recording");
  });
  return MergeWorld(session, content.state, std::move(warnings));
}

template <typename Use>
auto WithFile(Session& session, const std::string& path, Use use) {
  const InputFile file(path);
  const auto read_at = [&](std::uint64_t offset, std::span<char> bytes) {
    return file.ReadAt(offset, bytes);
  };
  return use(session, Saved{Concat('\'', path, '\''), {file.size(), read_at}});
}

template <typename Use>
auto WithMemory(Session& session, std::string_view bytes, Use use) {
  return use(session, Saved{"the world", {bytes.size(), ReaderOf(bytes)}});
}

}  // namespace

std::vector<std::string> SaveToFile(const Session& session, const std::string& path) {
  AtomicFile file(path);
  std::vector<std::string> warnings =
      SaveTo(session, [&](std::string_view bytes) { file.Write(bytes); });
  file.Commit();
  return warnings;
}

std::vector<std::string> SaveToMemory(const Session& session, std::string& bytes) {
  return SaveTo(session, [&](std::string_view more) { bytes += more; });
}

std::vector<std::string> LoadFromFile(Session& session, const std::string& path,
                                      std::optional<std::int64_t> tick) {
  return WithFile(session, path,
                  [&](Session& open, const Saved& saved) { return LoadFrom(open, saved, tick); });
}

std::vector<std::string> LoadFromMemory(Session& session, std::string_view bytes,
                                        std::optional<std::int64_t> tick) {
  return WithMemory(session, bytes,
                    [&](Session& open, const Saved& saved) { return LoadFrom(open, saved, tick); });
}

std::string MakePatch(Session& session, const State& earlier) {
  const std::shared_ptr<const Digested> before = session.last_digest().Of(earlier);
  std::string patch;
  const Digest digest = WritePatch([&](std::string_view bytes) { patch += bytes; }, before->state,
                                   before->digest, session.state());
  session.last_digest().Keep({session.state(), digest});
  return patch;
}

std::vector<std::string> ApplyPatch(Session& session, std::string_view patch) {
  session.RequireWritable();
  const std::shared_ptr<const Digested> before = session.last_digest().Of(session.state());
  const Catalog& old = before->state.catalog();
  std::vector<std::string> warnings;
  Digested after = Blaming("apply the patch", [&] {
    const auto source = [&](std::span<char> wanted) {
      const std::size_t count = patch.copy(wanted.data(), wanted.size());
      patch.remove_prefix(count);
      return count;
    };
    Digested patched = ReadPatch(source, *before, before->state, warnings);
    if (patched.state.catalog().version() != old.version())
      CheckLoadedSql(session, patched.state.catalog(), warnings);
    return patched;
  });
  const bool has_new_schema = after.state.catalog().version() != old.version();
  if (has_new_schema) {
    RequireFreeNames(session, after.state.catalog());
    WarnOfDroppedSystems(old, after.state.catalog(), warnings);
  }
  Timeline timeline = session.timeline();
  const std::int64_t ticks = after.state.counters().tick - before->state.counters().tick;
  if (const std::size_t history = timeline.history(); ticks != 0 && ticks != 1) {
    timeline.SetHistory(0);
    timeline.SetHistory(history);
  }
  if (ticks != 0) timeline.KeepTick(after.state);
  session.last_digest().Keep(after);
  if (has_new_schema) session.results().Clear();
  session.timeline() = std::move(timeline);
  session.store().Restore(std::move(after.state));
  return warnings;
}

ResultPtr MergeFromFile(Session& session, const std::string& path) {
  return WithFile(session, path, MergeFrom);
}

ResultPtr MergeFromMemory(Session& session, std::string_view bytes) {
  return WithMemory(session, bytes, MergeFrom);
}

}  // namespace entable::internal
