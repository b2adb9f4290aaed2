#include "tools/explorer/server.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "tools/explorer/assets.h"
#include "tools/explorer/calls/limits.h"
#include "tools/explorer/calls/reply.h"
#include "tools/explorer/connection.h"

namespace entable::explorer {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr const char* kJsonType = "application/json; charset=utf-8";
constexpr std::string_view kCallFolder = "api/";

[[noreturn]] void FailWithErrno(const std::string& what, const char* hint = "") {
  throw Exception({ErrorCode::io, what + ": " + std::generic_category().message(errno), hint});
}

std::string NewToken() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) FailWithErrno("cannot make a token");
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string token;
  for (const unsigned char byte : bytes) token += {kDigits[byte >> 4], kDigits[byte & 15]};
  return token;
}

// Takes as long wherever the two differ.
bool StartsWithSecret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

httplib::Headers SecurityHeaders() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
           "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
           "require-trusted-types-for 'script'; trusted-types 'none'"},
          {"Cache-Control", "no-store"},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"}};
}

// The library would spend seconds on compressing, copy the reply for each range, and take a form
// apart.
void IgnoreExtras(httplib::Request& request) {
  request.headers.erase("Accept-Encoding");
  request.headers.erase("Content-Type");
  request.ranges.clear();
}

// A person reads the answer to a GET.
void SetError(const httplib::Request& request, httplib::Response& response, int status,
              const Error& error) {
  response.status = status;
  if (request.method != "GET") return response.set_content(WriteError(error), kJsonType);
  response.set_content(
      "<!doctype html><title>Entable explorer</title><h1>This address does not open the "
      "explorer</h1>"
      "<p>Each start of the explorer prints a new address. Open the latest one.<p>The cause: " +
          error.message + ".",
      "text/html; charset=utf-8");
}

void ServeAsset(std::string_view name, const httplib::Request& request,
                httplib::Response& response) {
  const auto asset = std::ranges::find(Assets(), name.empty() ? "index.html" : name, &Asset::name);
  if (asset == Assets().end())
    return SetError(request, response, 404, {ErrorCode::unknown_name, "there is no such page"});
  response.set_content(asset->content.data(), asset->content.size(),
                       std::string(asset->content_type));
}

}  // namespace

Server::Server(Routes& routes, std::uint16_t port)
    : routes_(routes), prefix_("/" + NewToken() + "/") {
  new_task_queue = [] { return new httplib::ThreadPool(kServerThreads); };
  set_tcp_nodelay(true);
  set_payload_max_length(kMaxFileBytes);
  set_default_headers(SecurityHeaders());
  set_pre_routing_handler(
      [this](const auto& request, auto& response) { return Admit(request, response); });
  Post(".*", [this](const httplib::Request& request, httplib::Response& response) {
    ServeCall(request, response);
  });
  Bind(port);
  thread_ = std::thread([this] {
    listen_after_bind();
    stopping_ = true;
  });
  // Until it runs, stop() would do nothing.
  while (!is_running() && !stopping_) std::this_thread::yield();
}

Server::~Server() {
  stopping_ = true;
  stop();
  thread_.join();
}

std::string Server::url() const {
  return "http://" + std::string(kLoopback) + ":" + port_ + prefix_;
}

void Server::Bind(std::uint16_t port) {
  // The default, SO_REUSEPORT, would let a second server share the port.
  set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  const int bound = port == 0 ? bind_to_any_port(kLoopback) : bind_to_port(kLoopback, port) * port;
  if (bound <= 0) {
    FailWithErrno("cannot listen on port " + std::to_string(port),
                  "choose another port, or 0 for any that is free");
  }
  port_ = std::to_string(bound);
  ::listen(svr_sock_, SOMAXCONN);  // the library's queue of five overflows as a page loads
}

// Later versions of the library also take the addresses of both ends.
template <typename Self, typename Setup>
bool Server::Process(Self& self, httplib::Stream& stream, const Setup& setup) {
  bool closed = false;
  if constexpr (requires { self.process_request(stream, true, closed, setup); }) {
    return self.process_request(stream, /*close_connection=*/true, closed, setup);
  } else {
    return self.process_request(stream, kLoopback, 0, kLoopback, 0, /*close_connection=*/true,
                                closed, setup);
  }
}

bool Server::process_and_close_socket(int socket) {
  Connection connection(socket, stopping_);
  try {
    return Process(*this, connection, [&](httplib::Request& request) {
      connection.EndHeaders(MostBodyBytes(CallName(request)));
      IgnoreExtras(request);
    });
  } catch (const std::exception&) {
    return false;
  }
}

Server::Refusal Server::Check(const httplib::Request& request) const {
  const std::string host = request.get_header_value("Host");
  const std::string suffix = port_ == "80" ? "" : ":" + port_;
  if (host != kLoopback + suffix && host != "localhost" + suffix)
    return {403, "the Host header does not name this server"};
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return {403, "the request comes from another origin"};
  if (!StartsWithSecret(request.path, prefix_))
    return {403, "the token is missing or wrong; open the address that was printed"};
  if (request.path.size() > kMaxPathBytes) return {414, "the path is too long"};
  if (request.method == "GET") return {};
  if (request.method != "POST" || !request.path.starts_with(prefix_ + std::string(kCallFolder)))
    return {405, "the method is not allowed here"};
  if (!request.has_header("Content-Length") || request.has_header("Transfer-Encoding") ||
      request.has_header("Content-Encoding")) {
    return {411, "the body must be sent as it is, with its length"};
  }
  const std::size_t most = MostBodyBytes(CallName(request));
  if (std::strtoull(request.get_header_value("Content-Length").c_str(), nullptr, 10) > most)
    return {413, most == kMaxBodyBytes ? "the statement is longer than 1 MiB"
                                       : "it is longer than 256 MiB"};
  return {};
}

Server::HandlerResponse Server::Admit(const httplib::Request& request,
                                      httplib::Response& response) const {
  if (const Refusal refusal = Check(request); refusal.status != 0) {
    SetError(request, response, refusal.status, {ErrorCode::not_allowed, refusal.reason});
  } else if (request.method == "GET") {
    ServeAsset(std::string_view(request.path).substr(prefix_.size()), request, response);
  } else {
    return HandlerResponse::Unhandled;
  }
  return HandlerResponse::Handled;
}

// What the call itself gets wrong is part of a normal reply.
void Server::ServeCall(const httplib::Request& request, httplib::Response& response) {
  Reply reply = routes_.Serve({CallName(request), request.params, request.body});
  response.body = std::move(reply.body);
  response.set_header("Content-Type", reply.is_file ? "application/octet-stream" : kJsonType);
}

std::string_view Server::CallName(const httplib::Request& request) const {
  const std::string_view path = request.path;
  return path.substr(std::min(path.size(), prefix_.size() + kCallFolder.size()));
}

}  // namespace entable::explorer
