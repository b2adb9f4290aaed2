// Reads lines from the terminal.
//
// With libedit it has editing, Tab, and a history that is kept in $ENTABLE_HISTORY, or else in
// ~/.entable_history. Without, it has what the terminal itself offers.
#ifndef ENTABLE_TOOLS_SHELL_LINE_EDITOR_H_
#define ENTABLE_TOOLS_SHELL_LINE_EDITOR_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "entable/world.h"

namespace entable::shell {

class LineEditor {
 public:
  static std::unique_ptr<LineEditor> Make(World& world);
  virtual ~LineEditor() = default;

  // With its newline. Nothing at the end of input, and after Ctrl-C.
  virtual std::optional<std::string> Read(std::string_view prompt) = 0;
  virtual void Remember(std::string_view /*entry*/) {}
};

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_LINE_EDITOR_H_
