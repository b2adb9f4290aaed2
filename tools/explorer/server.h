// The HTTP server, and the checks that every request must pass. Everything that it serves is
// under /TOKEN/. A connection carries one request, so a body that was refused is never read as
// another.
#ifndef ENTABLE_TOOLS_EXPLORER_SERVER_H_
#define ENTABLE_TOOLS_EXPLORER_SERVER_H_

#include <httplib.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

#include "tools/explorer/calls/routes.h"

namespace entable::explorer {

class Server final : private httplib::Server {
 public:
  // Throws Exception if it cannot listen.
  Server(Routes& routes, std::uint16_t port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // Waits for the requests in hand.
  ~Server() override;

  std::string url() const;

 private:
  struct Refusal {
    int status = 0;  // 0 lets the request through
    const char* reason = "";
  };

  void Bind(std::uint16_t port);
  bool process_and_close_socket(int socket) override;
  template <typename Self, typename Setup>
  static bool Process(Self& self, httplib::Stream& stream, const Setup& setup);
  std::string_view CallName(const httplib::Request& request) const;
  Refusal Check(const httplib::Request& request) const;
  HandlerResponse Admit(const httplib::Request& request, httplib::Response& response) const;
  void ServeCall(const httplib::Request& request, httplib::Response& response);

  Routes& routes_;
  const std::string prefix_;  // the token between slashes
  std::string port_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_SERVER_H_
