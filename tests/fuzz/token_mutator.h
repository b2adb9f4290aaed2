// Changes SQL or JSON a value, a bracket, a clause or a statement at a time. Most results still
// parse, where few changes of bytes do, so the fuzzer's time goes to what lies behind the parser.
#ifndef ENTABLE_TESTS_FUZZ_TOKEN_MUTATOR_H_
#define ENTABLE_TESTS_FUZZ_TOKEN_MUTATOR_H_

#include <string>
#include <string_view>

namespace entable::test {

// Replaces, or adds to, a piece of `text` with one of the same kind from `donor`.
std::string SpliceTokens(std::string_view text, std::string_view donor, unsigned seed);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_FUZZ_TOKEN_MUTATOR_H_
