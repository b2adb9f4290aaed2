// What the fuzzer feeds. A target takes any bytes, and aborts if the library breaks a promise.
#ifndef ENTABLE_TESTS_FUZZ_TARGETS_H_
#define ENTABLE_TESTS_FUZZ_TARGETS_H_

#include <array>
#include <string>
#include <string_view>

namespace entable::test {

void FuzzSql(std::string_view input);
void FuzzCsv(std::string_view input);
void FuzzJson(std::string_view input);
void FuzzFlecs(std::string_view input);
// Takes a saved world, or else the content of one, to which it gives right checksums.
void FuzzLoad(std::string_view input);
// Takes the content of a patch for the sample world, and gives it right checksums and fingerprints.
void FuzzApply(std::string_view input);
// The bytes choose real frames and what their headers say of them.
void FuzzRecording(std::string_view input);
// The bytes are the choices that make random expressions and their rows.
void FuzzExpressions(std::string_view input);

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view input);
  // Whether the input is made of tokens and brackets, as SQL and JSON are.
  bool has_tokens = false;
};

inline constexpr auto kFuzzTargets = std::to_array<FuzzTarget>({
    {"sql", FuzzSql, true},
    {"csv", FuzzCsv},
    {"json", FuzzJson, true},
    {"flecs", FuzzFlecs, true},
    {"load", FuzzLoad},
    {"apply", FuzzApply},
    {"recording", FuzzRecording},
    {"expressions", FuzzExpressions},
});

}  // namespace entable::test

#endif  // ENTABLE_TESTS_FUZZ_TARGETS_H_
