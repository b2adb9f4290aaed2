// A SQL test file, or the SQL blocks of a Markdown page, as statements and their expectations.
// docs/testing.md describes the form.
#ifndef ENTABLE_TESTS_SQL_RUNNER_SCRIPT_H_
#define ENTABLE_TESTS_SQL_RUNNER_SCRIPT_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/lines.h"

namespace entable::test {

// A comment such as `-- changed: 3`.
struct Expectation {
  enum class Kind : std::uint8_t {
    kRowCount,
    kColumns,
    kTypes,
    kChanged,
    kWarning,
    kWarningCount,
    kPlanHas,
    kPlanLacks,
    kError,
    kMessage,
    kHint,
    kPlace,
  };

  Kind kind = Kind::kError;
  std::string text;
};

struct Step {
  std::size_t line = 0;
  std::string sql;
  Lines parameters;  // each `name = expression`
  Lines rows;        // empty if they are not checked
  std::vector<Expectation> expectations;
  Lines skipped_modes;
};

// A file for the statements to read.
struct InputFile {
  std::string name;
  std::string content;
};

struct Script {
  std::string name;
  std::vector<Step> steps;
  std::vector<InputFile> inputs;
  Lines skipped_modes;
};

// Throws std::runtime_error, naming the line, if the file is not in the form.
Script ReadScript(const std::filesystem::path& path);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SQL_RUNNER_SCRIPT_H_
