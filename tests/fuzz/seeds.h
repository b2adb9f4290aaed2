// Where the fuzzer starts: inputs taken from the other tests, and the cases that it once found.
#ifndef ENTABLE_TESTS_FUZZ_SEEDS_H_
#define ENTABLE_TESTS_FUZZ_SEEDS_H_

#include <string_view>

#include "tests/support/lines.h"

namespace entable::test {

// The files in tests/fuzz/cases/TARGET/.
Lines KeptCases(std::string_view target);
// Those, and many more.
Lines Seeds(std::string_view target);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_FUZZ_SEEDS_H_
