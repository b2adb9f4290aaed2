// A C++ callable as a SQL function; see World::create_function.
//
// A Function owns its callable, and its copies share that one callable. It is called on the thread
// that runs the statement, or on several threads at once if it is pure. A std::string_view argument
// is valid during the call only; what the callable returns is copied.
#ifndef ENTABLE_FUNCTION_H_
#define ENTABLE_FUNCTION_H_

#include <memory>
#include <utility>

#include "entable/detail/host_callable.h"

namespace entable {

class Function {
 public:
  // Takes a function, or a lambda without `auto` parameters, written for one row. The types that it
  // may take and return are listed in docs/host.md. It is not called where an argument is
  // NULL, unless that parameter is a std::optional; the result there is NULL.
  template <typename Callable, typename Signature = internal::SignatureOf<Callable>>
  Function(Callable callable)
      : callable_(
            std::make_shared<internal::RowCallable<Callable, Signature>>(std::move(callable))) {}

 private:
  friend class World;

  std::shared_ptr<internal::HostCallable> callable_;
};

}  // namespace entable

#endif  // ENTABLE_FUNCTION_H_
