// One request's socket, with bounds on its size and time. cpp-httplib has none for headers, nor
// for a client that trickles.
#ifndef ENTABLE_TOOLS_EXPLORER_CONNECTION_H_
#define ENTABLE_TOOLS_EXPLORER_CONNECTION_H_

#include <httplib.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "tools/explorer/calls/limits.h"

namespace entable::explorer {

class Connection final : public httplib::Stream {
 public:
  // Takes over the socket. It waits for nothing once `stopping` is set.
  Connection(int socket, const std::atomic<bool>& stopping)
      : socket_(socket), stopping_(stopping) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override;

  void EndHeaders(std::size_t most_body_bytes) { allowance_ = most_body_bytes; }

  // Each version of the library has some of these.
  // NOLINTBEGIN(modernize-use-override)
  virtual bool is_writable() const { return true; }
  virtual bool wait_readable() const { return true; }
  virtual bool wait_writable() const { return true; }
  virtual time_t duration() const { return 0; }
  // NOLINTEND(modernize-use-override)

  bool is_readable() const override { return true; }
  ssize_t read(char* data, std::size_t size) override;
  ssize_t write(const char* data, std::size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  int socket() const override { return socket_; }

 private:
  bool Await(short event) const;
  bool Refill();

  const int socket_;
  const std::atomic<bool>& stopping_;
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + kTransferTime;
  std::size_t allowance_ = kMaxHeaderBytes;
  bool is_replying_ = false;
  std::array<char, 4096> buffer_{};
  std::string_view unread_;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_CONNECTION_H_
