// What the page can ask for. A call has a name, fields, and a body that is SQL or a file. The
// server takes it as a POST to api/NAME?field=value&... The reply is JSON, or a file.
//
//   info      the version, the keywords, and whether writes are allowed
//   read      runs SQL on a snapshot
//   write     runs SQL in the host's world
//   run       does whichever of those a script needs, and gives each statement's outcome. A long
//             TICK stops with a `rest`, whose fields make the next call go on from there
//   plan      runs a script on a copy, and measures its last statement
//   outline   a script's statements, without running them
//   matches   the archetypes that a script's patterns match, or those of the `systems`
//   members   the components and links of each archetype
//   locate    the archetype and the components of the entities that a query gives
//   open      makes the scratch `world`, empty or as a `copy` of the host's
//   scratch   runs SQL in it
//   close     forgets it
//   rows      more of the result that was `kept`
//   counts    how often each value is in a `column` of it
//   cancel    stops the SQL that was given this `job`
//   csv       a kept result as a file; save and dump give the world as one, and as SQL
//   load      replaces the world with a saved one or a recording, or with none if it is `empty`
//   import    makes a `component` of the body, which is a CSV or JSON file of this `name`
//   mark      keeps the world as it is under a `name`, "start" or "undo"; restore brings it back
//
// A `tick` makes read and open look at the past, in the history or the last recording. A `world`
// makes run, matches, members and locate use that scratch world. Rows are chosen by `from`, `count`
// and `spread`. With `keep`, a result that does not fit its reply is held for `rows`, and with
// `hold` any. Any thread may call.
#ifndef ENTABLE_TOOLS_EXPLORER_CALLS_ROUTES_H_
#define ENTABLE_TOOLS_EXPLORER_CALLS_ROUTES_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "tools/explorer/calls/host.h"
#include "tools/explorer/calls/limits.h"
#include "tools/explorer/calls/moments.h"
#include "tools/explorer/calls/recent.h"
#include "tools/explorer/calls/script.h"

namespace entable::explorer {

struct Call {
  std::string_view name;
  const std::multimap<std::string, std::string>& fields;
  std::string_view body;
};

struct Reply {
  std::string body;
  bool is_file = false;
};

// How long the body of a call of this name may be.
std::size_t MostBodyBytes(std::string_view call);

class Routes {
 public:
  Routes(Host& host, bool allow_writes);

  // What goes wrong is part of the reply.
  Reply Serve(const Call& call);

 private:
  struct Scratch {
    World world;
    bool is_copy = false;
    std::mutex in_use;
  };
  using Work = std::function<void(World&)>;

  void Watch(const Call& call, World& world, const Work& work);
  void InHost(const Call& call, std::vector<std::string>& warnings, const Work& work);
  // In the call's scratch world, or else in a snapshot.
  void Reading(const Call& call, const Work& work);
  std::shared_ptr<Scratch> FindScratch(const Call& call);
  World CopyAt(const Call& call, const World& present, std::int64_t tick);
  std::shared_ptr<Answer> FindKept(const Call& call);
  std::string Table(const Call& call, const Answer& answer);
  std::string ReadTable(const Call& call, const std::function<Result<QueryResult>(World&)>& query);
  std::string WriteTo(const Call& call, const std::function<Result<QueryResult>(World&)>& query);

  // These give the members of a JSON object.
  std::string Info(const Call& call);
  std::string Read(const Call& call);
  std::string Write(const Call& call);
  std::string Run(const Call& call);
  std::string Plan(const Call& call);
  std::string Outline(const Call& call);
  std::string Matches(const Call& call);
  std::string Members(const Call& call);
  std::string Locate(const Call& call);
  std::string Open(const Call& call);
  std::string RunInScratch(const Call& call);
  std::string Close(const Call& call);
  std::string Rows(const Call& call);
  std::string Counts(const Call& call);
  std::string Cancel(const Call& call);
  std::string Load(const Call& call);
  std::string Import(const Call& call);
  std::string Mark(const Call& call);
  std::string Restore(const Call& call);
  // And these a file.
  std::string Csv(const Call& call);
  std::string Save(const Call& call);
  std::string Dump(const Call& call);

  Host& host_;
  const bool allow_writes_;
  Moments moments_;
  Recent<Scratch> scratches_{kMaxScratchWorlds};
  Recent<Answer> kept_{kMaxKeptResults};
  std::atomic<std::uint64_t> last_kept_ = 0;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_CALLS_ROUTES_H_
