// Replaces operator new and delete, to count allocations and make chosen ones fail.
#ifndef ENTABLE_TESTS_ALLOCATION_FAILING_NEW_H_
#define ENTABLE_TESTS_ALLOCATION_FAILING_NEW_H_

#include <cstdint>

namespace entable::test {

enum class Failing : std::uint8_t {
  kOne,
  // That one and all after it, so cleaning up must need no memory.
  kTheRest,
  // Only over-aligned allocations count. Under AddressSanitizer, the library's blocks are such.
  kOneBlock,
};

// Those made and not yet freed, by all threads.
std::int64_t LiveAllocations();

// Lets `allowed` allocations succeed first.
void StartFailing(Failing failing, std::int64_t allowed);
// Returns whether any failed.
bool StopFailing();

}  // namespace entable::test

#endif  // ENTABLE_TESTS_ALLOCATION_FAILING_NEW_H_
