// Puts held rows in order, stably and without moving them.
//
// Sorts by the first key's bits, a radix sort for long runs, and then each run of ties by the next
// key. Threads first divide a long run into ranges of keys, and then take one each. Time is linear
// in the rows for numbers. It needs 36 bytes a row.
#ifndef ENTABLE_ENGINE_EXEC_ROW_ORDER_H_
#define ENTABLE_ENGINE_EXEC_ROW_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/memory.h"
#include "common/vector.h"

namespace entable::internal {

struct Execution;

struct OrderKey {
  std::size_t position = 0;
  bool descending = false;
  bool nulls_first = false;
};

// Replaces `order` with the numbers of all the rows, sorted. Given an execution, it uses its
// threads where they pay.
void OrderRows(const Rows& rows, std::span<const OrderKey> keys, Array<std::uint32_t>& order,
               const Execution* execution = nullptr);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_ROW_ORDER_H_
