// The command line.
#ifndef ENTABLE_TOOLS_SHELL_ARGUMENTS_H_
#define ENTABLE_TOOLS_SHELL_ARGUMENTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/shell/format.h"

namespace entable::shell {

struct Input {
  enum class Kind : std::uint8_t { kSql, kScript, kWorld, kStandardInput };

  Kind kind = Kind::kSql;
  std::string text;  // the SQL, or the path
};

struct Arguments {
  std::vector<Input> inputs;  // in the order given
  Format format = Format::kTable;
  bool interactive = false;
  bool pipe = false;
  bool serve = false;
  bool read_only = false;
  std::uint16_t port = 0;
  // Set if there is nothing left to do: help, the version or a usage error has been printed.
  std::optional<int> exit_status;
};

Arguments ParseArguments(int argc, const char* const* argv);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_ARGUMENTS_H_
