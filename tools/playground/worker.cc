// The explorer's calls inside the playground's worker, which has one thread and one world.
// tools/explorer/web/playground/worker.ts is the other half.
#include <emscripten.h>

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "entable/detail/inspection.h"
#include "tools/explorer/calls/routes.h"

// clang-format off
EM_JS(bool, IsJobCancelled, (), { return Module.isCancelled(); });
// clang-format on

namespace entable::explorer {
namespace {

// Asking the page takes about a millisecond.
constexpr std::chrono::milliseconds kBetweenQuestions{100};
// For what the page runs by itself, and so offers no way to stop.
constexpr std::chrono::seconds kUnstoppableTime{10};

class WorkerHost final : public Host {
 public:
  World Snapshot() override { return world_.snapshot(); }
  void WithWorld(const std::function<void(World&)>& work) override { work(world_); }

  void Watch(World& world, std::string_view job, const std::function<void()>& work) override {
    has_job_ = !job.empty();
    is_cancelled_ = false;
    next_question_ = Clock::now() + (has_job_ ? kBetweenQuestions : kUnstoppableTime);
    const Watching watching(world);
    work();
  }

  // No call can come in while another runs.
  void Cancel(std::string_view /*job*/) override {}

 private:
  struct Watching {
    explicit Watching(World& watched) : world(watched) { internal::CancelWhen(world, IsCancelled); }
    ~Watching() { internal::CancelWhen(world, nullptr); }
    World& world;
  };

  static bool IsCancelled() {
    if (!is_cancelled_ && Clock::now() >= next_question_) {
      is_cancelled_ = !has_job_ || IsJobCancelled();
      next_question_ = Clock::now() + kBetweenQuestions;
    }
    return is_cancelled_;
  }

  static inline bool has_job_ = false;
  static inline bool is_cancelled_ = false;
  static inline Clock::time_point next_question_;
  World world_;
};

std::multimap<std::string, std::string> fields;
Reply reply;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// For the next call.
EMSCRIPTEN_KEEPALIVE void add_field(const char* name, const char* value, std::size_t size) {
  fields.emplace(name, std::string(value, size));
}

// Says whether the reply is a file.
EMSCRIPTEN_KEEPALIVE bool serve(const char* name, const char* body, std::size_t size) {
  static WorkerHost host;
  static Routes routes(host, /*allow_writes=*/true);
  reply = {};
  reply = routes.Serve({name, std::exchange(fields, {}), {body, size}});
  return reply.is_file;
}

EMSCRIPTEN_KEEPALIVE const char* reply_start() { return reply.body.data(); }
EMSCRIPTEN_KEEPALIVE std::size_t reply_size() { return reply.body.size(); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace entable::explorer
