// The web explorer, inside a host program. It is a library of its own, entable::explorer.
//
//   auto explorer = entable::Explorer::start(world).value();
//   std::cout << explorer.url() << '\n';
//   while (running) {
//     world.query("TICK").value();
//     explorer.sync(world);
//   }
//
// Its threads read snapshots, and never the world itself: only start() and sync() touch that, on
// the caller's thread. Neither keeps a reference to it. Its SQL never reaches files.
#ifndef ENTABLE_EXPLORER_H_
#define ENTABLE_EXPLORER_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "entable/error.h"
#include "entable/world.h"

namespace entable {

struct ExplorerOptions {
  // On 127.0.0.1. With 0 the system picks one that is free.
  std::uint16_t port = 0;
  // Whether the explorer's user may change the world.
  bool allow_writes = false;
  // How long the SQL of one request may run; from 1 ms to 24 hours.
  std::chrono::milliseconds time_limit = std::chrono::seconds(10);
};

class Explorer {
 public:
  // Starts to serve `world` as it is now.
  static Result<Explorer> start(const World& world, const ExplorerOptions& options = {});

  // One that has been moved from has no address, and its sync() does nothing.
  Explorer(Explorer&& other) noexcept;
  Explorer& operator=(Explorer&& other) noexcept;
  // Cancels what is running, and stops.
  ~Explorer();

  // The address to open. It holds the token: whoever has it can use the explorer.
  std::string url() const;

  // Call between ticks. Runs the writes that are waiting, then shows `world` as it is now. A host
  // with nothing else to do may `wait` up to this long for a write to come.
  void sync(World& world, std::chrono::milliseconds wait = {});

 private:
  struct Parts;
  explicit Explorer(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace entable

#endif  // ENTABLE_EXPLORER_H_
