#include "engine/session/save/save_load.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "common/strings.h"
#include "engine/formats/atomic_file.h"
#include "engine/formats/file_access.h"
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
  WriteWorld(out, {session.state(), session.timeline().history()}, warnings);
  WarnOfUnsavedPast(session.timeline(), warnings);
  return warnings;
}

// Says which world a fault of its content is in.
WorldContent ReadChecked(const Session& session, std::string_view name, ByteSource source,
                         std::vector<std::string>& warnings) {
  try {
    BlockReader in(source);
    WorldContent content = ReadWorld(in, session.state(), warnings);
    CheckLoadedSql(session, content.state.catalog(), warnings);
    return content;
  } catch (const Failure& failure) {
    // Whatever else the catalogue or the store refuses is a fault of the file.
    using enum ErrorCode;
    for (const ErrorCode other : {io, limit, out_of_memory, cancelled, timeout, internal}) {
      if (failure.code == other) throw;
    }
    Fail(ErrorCode::bad_file, Concat("cannot load ", name, ": ", Abbreviate(failure.message, 400)),
         {}, failure.code == unsupported ? failure.hint : "");
  }
}

void Install(Session& session, WorldContent content) {
  Timeline timeline = session.timeline();
  timeline.SetHistory(0);
  timeline.SetHistory(content.history);
  for (const System* system : session.catalog().systems()) {
    session.systems().ResetStatistics(system->name);
  }
  session.results().Clear();
  session.timeline() = std::move(timeline);
  session.store().Restore(std::move(content.state));
}

// A saved world that is yet to be read.
struct Saved {
  std::string_view name;
  std::uint64_t size;
  ByteSource source;
};

WorldContent ReadReporting(const Session& session, const Saved& saved,
                           std::vector<std::string>& warnings) {
  session.RequireWritable();
  const std::string activity = Concat("loading ", saved.name);
  std::uint64_t done = 0;
  const auto reporting = [&](std::span<char> bytes) {
    // The last step is the indexes, which come after the last byte.
    if (done < saved.size) session.ReportProgress({activity, done, saved.size});
    const std::size_t count = saved.source(bytes);
    done += count;
    return count;
  };
  WorldContent content = ReadChecked(session, saved.name, reporting, warnings);
  session.ReportProgress({activity, saved.size, saved.size});
  CheckInterrupt();
  return content;
}

std::vector<std::string> LoadFrom(Session& session, const Saved& saved) {
  std::vector<std::string> warnings;
  WorldContent content = ReadReporting(session, saved, warnings);
  RequireFreeNames(session, content.state.catalog());
  WarnOfDroppedSystems(session.catalog(), content.state.catalog(), warnings);
  WarnOfReplacedLogic(session.catalog(), content.state.catalog(), warnings);
  Install(session, std::move(content));
  return warnings;
}

ResultPtr MergeFrom(Session& session, const Saved& saved) {
  std::vector<std::string> warnings;
  const WorldContent content = ReadReporting(session, saved, warnings);
  // The others are about SQL that a merge leaves out.
  std::erase_if(warnings,
                [](const std::string& each) { return each.find(" is left out") == each.npos; });
  return MergeWorld(session, content.state, std::move(warnings));
}

std::size_t ReadFully(int file, const std::string& path, std::span<char> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = ::read(file, bytes.data() + done, bytes.size() - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) FailFileAccess("read", path, errno);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

template <typename Use>
auto WithFile(Session& session, const std::string& path, Use use) {
  const InputFile file(path);
  return use(session, {Concat('\'', path, '\''), file.size(), [&](std::span<char> bytes) {
                         return ReadFully(file.descriptor(), path, bytes);
                       }});
}

template <typename Use>
auto WithMemory(Session& session, std::string_view bytes, Use use) {
  return use(session, {"the world", bytes.size(), [&](std::span<char> wanted) {
                         const std::size_t count = bytes.copy(wanted.data(), wanted.size());
                         bytes.remove_prefix(count);
                         return count;
                       }});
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

std::vector<std::string> LoadFromFile(Session& session, const std::string& path) {
  return WithFile(session, path, LoadFrom);
}

std::vector<std::string> LoadFromMemory(Session& session, std::string_view bytes) {
  return WithMemory(session, bytes, LoadFrom);
}

ResultPtr MergeFromFile(Session& session, const std::string& path) {
  return WithFile(session, path, MergeFrom);
}

ResultPtr MergeFromMemory(Session& session, std::string_view bytes) {
  return WithMemory(session, bytes, MergeFrom);
}

}  // namespace entable::internal
