// Checks what the write code is to keep true.
#ifndef ENTABLE_STORAGE_WRITE_INTEGRITY_H_
#define ENTABLE_STORAGE_WRITE_INTEGRITY_H_

#include "storage/state/state.h"

namespace entable::internal {

// Verifies the directory, archetypes, sparse sets, links and indexes against each other, in time
// about linear in the world. Fails with ErrorCode::internal, saying what is wrong.
void CheckIntegrity(const State& state);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_INTEGRITY_H_
