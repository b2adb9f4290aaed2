// Makes a call once for each allocation in it, with that allocation failing.
//
// Each time it must fail with out_of_memory and leave the world as it was, or else succeed as if
// nothing had happened. The world must go on working, and nothing may be leaked.
//
// An optimised build tries every allocation. A slower one tries every block and a sample of the
// rest, unless ENTABLE_EVERY_ALLOCATION is set. The first fault of a sweep goes to GoogleTest.
#ifndef ENTABLE_TESTS_ALLOCATION_SWEEP_H_
#define ENTABLE_TESTS_ALLOCATION_SWEEP_H_

#include <functional>

#include "entable/world.h"

namespace entable::test {

// It may also throw Exception or std::bad_alloc, as the calls that return no Result do.
using Call = std::function<Result<QueryResult>(World&)>;

// On a new fork of `sample` each time, which `prepare` may change first. It also meets
// memory_limit, at each of a series of heights.
void SweepCopies(const World& sample, const Call& call,
                 const std::function<void(World&)>& prepare = {});
// On a world that shares no page, and so writes in place.
void SweepInPlace(const World& sample, const Call& call);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_ALLOCATION_SWEEP_H_
