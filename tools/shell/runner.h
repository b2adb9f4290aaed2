// Runs SQL against the command's world, and prints the results, warnings and errors.
#ifndef ENTABLE_TOOLS_SHELL_RUNNER_H_
#define ENTABLE_TOOLS_SHELL_RUNNER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "entable/world.h"
#include "tools/shell/format.h"

namespace entable::shell {

enum class Outcome : std::uint8_t { kDone, kFailed, kQuit };

// Where some text came from. What is typed into the shell has no name.
struct Source {
  std::string name;
  std::size_t line = 1;  // on which the text starts
  int depth = 0;         // how many .read commands led to it
};

struct Display {
  Format format = Format::kTable;
  bool prints_results = true;
  bool timer = false;
  // A person is reading as it runs: tables are cut short, and writes are acknowledged.
  bool interactive = false;
};

class Runner {
 public:
  explicit Runner(bool read_only);

  World& world() { return world_; }
  Display& display() { return display_; }

  // Stops at the first error.
  Outcome RunSql(std::string_view sql, const Source& source);
  Outcome LoadWorld(const std::string& path);

 private:
  void Show(const QueryResult& result, bool is_write);
  void ShowRows(const QueryResult& result);

  bool read_only_;
  World world_;
  Display display_;
  bool has_shown_rows_ = false;
};

// Reports an error whose place is within `text`, which came from `source`.
Outcome ReportError(Error error, std::string_view text, const Source& source);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_RUNNER_H_
