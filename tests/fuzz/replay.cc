// Runs the kept cases through their targets, which abort on a fault. It needs no libFuzzer.
#include <iostream>

#include "tests/fuzz/seeds.h"
#include "tests/fuzz/targets.h"

int main() {
  for (const entable::test::FuzzTarget& target : entable::test::kFuzzTargets) {
    const entable::test::Lines cases = entable::test::KeptCases(target.name);
    std::cout << target.name << ": " << cases.size() << " cases\n" << std::flush;
    for (const std::string& input : cases) target.run(input);
  }
}
