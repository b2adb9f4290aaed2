// What the page can ask for. A call is a POST to api/NAME?field=value&..., with any SQL as its
// body, and the reply is JSON. This is private to the explorer, and may change.
//
//   info      the version, the keywords, and whether writes are allowed
//   read      runs SQL on a snapshot
//   write     runs SQL in the host's world
//   open      makes the scratch `world`, empty or as a `copy` of the host's
//   scratch   runs SQL in it
//   close     forgets it
//   rows      more of the result that was `kept`
//   cancel    stops the SQL that was given this `job`
//
// Rows are chosen by `from`, `count` and `spread`. With `keep`, a result that does not fit its
// reply is held for `rows`. Any thread may call.
#ifndef ENTABLE_TOOLS_EXPLORER_ROUTES_H_
#define ENTABLE_TOOLS_EXPLORER_ROUTES_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "tools/explorer/host.h"
#include "tools/explorer/limits.h"
#include "tools/explorer/recent.h"
#include "tools/explorer/watchdog.h"

namespace entable::explorer {

struct Call {
  std::string_view name;
  const std::multimap<std::string, std::string>& fields;
  std::string_view sql;
};

class Routes {
 public:
  Routes(Host& host, Watchdog& watchdog, bool allow_writes)
      : host_(host), watchdog_(watchdog), allow_writes_(allow_writes) {}

  // Throws Exception for what goes wrong.
  std::string Reply(const Call& call);

 private:
  struct Scratch {
    World world;
    bool is_copy = false;
    std::mutex in_use;
  };

  std::string Info() const;
  std::string Table(const Call& call, const Answer& answer);
  Answer Read(const Call& call);
  Answer Write(const Call& call);
  Answer RunInScratch(const Call& call);
  Answer Kept(const Call& call);
  void Open(const Call& call);

  Host& host_;
  Watchdog& watchdog_;
  const bool allow_writes_;
  Recent<Scratch> scratches_{kMaxScratchWorlds};
  Recent<Answer> kept_{kMaxKeptResults};
  std::atomic<std::uint64_t> last_kept_ = 0;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_ROUTES_H_
