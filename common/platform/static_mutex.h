// A mutex that is ready before any constructor runs, which MinGW's std::mutex is not.
#ifndef ENTABLE_COMMON_PLATFORM_STATIC_MUTEX_H_
#define ENTABLE_COMMON_PLATFORM_STATIC_MUTEX_H_

#include <mutex>

namespace entable::internal {

#ifdef _WIN32
class StaticMutex {
 public:
  void lock();
  void unlock();

 private:
  void* slim_lock_ = nullptr;
};
#else
using StaticMutex = std::mutex;
#endif

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_PLATFORM_STATIC_MUTEX_H_
