#include "entable/explorer.h"

#include <new>
#include <system_error>
#include <utility>

#include "tools/explorer/calls/routes.h"
#include "tools/explorer/server.h"
#include "tools/explorer/threaded_host.h"

namespace entable {

struct Explorer::Parts {
  Parts(const World& world, const ExplorerOptions& options)
      : host(world, options.time_limit),
        routes(host, options.allow_writes),
        server(routes, options.port) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  // The server then has no request left to wait for.
  ~Parts() { host.Close(); }

  explorer::ThreadedHost host;
  explorer::Routes routes;
  explorer::Server server;
};

Result<Explorer> Explorer::start(const World& world, const ExplorerOptions& options) {
  if (options.time_limit.count() <= 0 || options.time_limit > std::chrono::hours(24))
    return Error{ErrorCode::invalid_argument, "time_limit must be from 1 ms to 24 hours"};
  try {
    return Explorer(std::make_unique<Parts>(world, options));
  } catch (const Exception& failure) {
    return failure.error();
  } catch (const std::system_error& failure) {
    return Error{ErrorCode::io, std::string("cannot start the explorer: ") + failure.what()};
  } catch (const std::bad_alloc&) {
    return Error{ErrorCode::out_of_memory, "out of memory"};
  }
}

Explorer::Explorer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Explorer::Explorer(Explorer&& other) noexcept = default;
Explorer& Explorer::operator=(Explorer&& other) noexcept = default;
Explorer::~Explorer() = default;

std::string Explorer::url() const { return parts_ != nullptr ? parts_->server.url() : ""; }

void Explorer::sync(World& world, std::chrono::milliseconds wait) {
  if (parts_ != nullptr) parts_->host.Sync(world, wait);
}

}  // namespace entable
