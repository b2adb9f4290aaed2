// Verifies CHECK constraints for rows that no planned statement wrote. Each component's are bound
// and compiled once, and kept until what plans assume has changed.
#ifndef ENTABLE_ENGINE_SESSION_STORED_CHECKS_H_
#define ENTABLE_ENGINE_SESSION_STORED_CHECKS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "absl/functional/function_ref.h"
#include "engine/session/compiled.h"

namespace entable::internal {

class CheckVerifier;

class StoredChecks {
 public:
  explicit StoredChecks(Session& session);
  ~StoredChecks();

  // As CheckVerifier does.
  void Verify(ComponentId component, std::span<const Entity> ids);
  void VerifyRun(ComponentId component, std::span<const Entity> ids, const PagedArray* columns,
                 std::uint32_t first_row);

 private:
  struct Bound;

  void ForEachCheck(ComponentId component, absl::FunctionRef<void(CheckVerifier&)> verify);

  Session& session_;
  PlanBasis basis_;
  std::map<ComponentId, std::unique_ptr<Bound>> by_component_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STORED_CHECKS_H_
