// Brings other threads to a job: a world's own, or those that its host lends.
//
// The caller always works too, and helpers join only if they come in time, so a job never waits for
// one that has not begun. No thread is started or asked for before the first job.
#ifndef ENTABLE_ENGINE_EXEC_HELPERS_H_
#define ENTABLE_ENGINE_EXEC_HELPERS_H_

#include <cstddef>
#include <memory>
#include <thread>

#include "absl/functional/function_ref.h"
#include "engine/exec/thread_pool.h"

namespace entable::internal {

class Helpers {
 public:
  using Job = absl::FunctionRef<void(std::size_t worker)>;

  // They are the workers from 1 to `count`.
  static std::unique_ptr<Helpers> Own(std::size_t count);
  static std::unique_ptr<Helpers> Lent(std::size_t count, ThreadPool::Submit submit);
  virtual ~Helpers() = default;

  // Calls `job` as worker 0, and on the helpers that come before that returns, perhaps more than
  // once. It must not throw. They take on this thread's interrupt, account and floating-point
  // modes.
  virtual void Share(Job job) = 0;
};

template <typename Condition>
void SpinUntil(Condition condition) {
  constexpr int kSpinsBeforeYielding = 2000;
  for (int spins = 0; !condition();) {
    if (spins < kSpinsBeforeYielding) {
      ++spins;
    } else {
      std::this_thread::yield();
    }
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_HELPERS_H_
