#include "tools/explorer/connection.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace entable::explorer {

// Closing with bytes unread would reset the connection, and the client might lose the reply.
Connection::~Connection() {
  shutdown(socket_, SHUT_WR);
  deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (Refill()) {
  }
  close(socket_);
}

ssize_t Connection::read(char* data, std::size_t size) {
  if (allowance_ == 0 || (unread_.empty() && !Refill())) return -1;
  size = unread_.copy(data, std::min(size, allowance_));
  unread_.remove_prefix(size);
  allowance_ -= size;
  return static_cast<ssize_t>(size);
}

ssize_t Connection::write(const char* data, std::size_t size) {
  if (!std::exchange(is_replying_, true))
    deadline_ = std::chrono::steady_clock::now() + kTransferTime;
  for (std::string_view rest(data, size); !rest.empty();) {
    if (!Await(POLLOUT)) return -1;
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0) return -1;
    rest.remove_prefix(sent);
  }
  return static_cast<ssize_t>(size);
}

bool Connection::Await(short event) const {
  constexpr int kSliceMilliseconds = 50;
  pollfd request{.fd = socket_, .events = event};
  while (!stopping_ && std::chrono::steady_clock::now() < deadline_) {
    if (poll(&request, 1, kSliceMilliseconds) > 0) return true;
  }
  return false;
}

bool Connection::Refill() {
  const ssize_t size = Await(POLLIN) ? recv(socket_, buffer_.data(), buffer_.size(), 0) : 0;
  if (size > 0) unread_ = {buffer_.data(), static_cast<std::size_t>(size)};
  return size > 0;
}

}  // namespace entable::explorer
