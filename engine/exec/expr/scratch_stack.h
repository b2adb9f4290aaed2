// Room for values that only one call reads. The calls of an operator take turns with it, so a long
// expression needs as many buffers as it is deep, and they stay in the cache. For one thread.
#ifndef ENTABLE_ENGINE_EXEC_EXPR_SCRATCH_STACK_H_
#define ENTABLE_ENGINE_EXEC_EXPR_SCRATCH_STACK_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/memory.h"

namespace entable::internal {

class ScratchStack {
 public:
  // Gives back what was taken through it.
  class Loan {
   public:
    explicit Loan(ScratchStack& stack) : stack_(stack), used_before_(stack.used_) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { stack_.used_ = used_before_; }

    // For fixed-width cells of any type.
    void* Take(std::size_t rows) {
      if (stack_.used_ == stack_.buffers_.size()) stack_.buffers_.emplace_back();
      Array<std::uint64_t>& buffer = stack_.buffers_[stack_.used_++];
      buffer.reserve(rows);
      return buffer.data();
    }

   private:
    ScratchStack& stack_;
    std::size_t used_before_;
  };

 private:
  std::vector<Array<std::uint64_t>> buffers_;
  std::size_t used_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_EXPR_SCRATCH_STACK_H_
