// ENTABLE_FUZZ=TARGET fuzzer [LIBFUZZER_OPTION...] CORPUS_OR_FILE...
// The entry points of libFuzzer. A corpus folder that is empty is first filled with seeds.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>

#include "tests/fuzz/seeds.h"
#include "tests/fuzz/targets.h"
#include "tests/fuzz/token_mutator.h"

namespace entable::test {
namespace {

const FuzzTarget& ChosenTarget() {
  static const char* const name = std::getenv("ENTABLE_FUZZ");
  for (const FuzzTarget& target : kFuzzTargets) {
    if (name != nullptr && target.name == name) return target;
  }
  std::cerr << "set ENTABLE_FUZZ to one of:";
  for (const FuzzTarget& target : kFuzzTargets) std::cerr << ' ' << target.name;
  std::cerr << '\n';
  std::_Exit(2);
}

void SowIfEmpty(const std::filesystem::path& corpus) {
  if (!std::filesystem::is_directory(corpus) || !std::filesystem::is_empty(corpus)) return;
  std::size_t count = 0;
  for (const std::string& seed : Seeds(ChosenTarget().name)) {
    std::ofstream(corpus / ("seed-" + std::to_string(++count)), std::ios::binary) << seed;
  }
}

std::string_view TextAt(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::size_t PutText(std::string_view text, std::uint8_t* out, std::size_t room) {
  return text.copy(reinterpret_cast<char*>(out), room);
}

// The start of one, and the end of the other.
std::string JoinHalves(std::string_view first, std::string_view second, unsigned seed) {
  return Cat({first.substr(0, seed % (first.size() + 1)),
              second.substr((seed >> 16) % (second.size() + 1))});
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it
int LLVMFuzzerInitialize(int* argc, char*** argv) {
  ChosenTarget();
  for (const char* argument : std::span(*argv, *argc).subspan(1)) {
    if (argument[0] != '-') SowIfEmpty(argument);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ChosenTarget().run(TextAt(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                    unsigned seed) {
  if (!ChosenTarget().has_tokens || seed % 4 == 0) return LLVMFuzzerMutate(data, size, room);
  return PutText(SpliceTokens(TextAt(data, size), TextAt(data, size), seed), data, room);
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                      const std::uint8_t* second, std::size_t second_size,
                                      std::uint8_t* out, std::size_t room, unsigned seed) {
  const auto cross = ChosenTarget().has_tokens ? SpliceTokens : JoinHalves;
  return PutText(cross(TextAt(first, first_size), TextAt(second, second_size), seed), out, room);
}

}  // extern "C"
}  // namespace entable::test
