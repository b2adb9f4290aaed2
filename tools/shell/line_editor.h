// Reads lines from the terminal with libedit: editing, history and Tab.
//
// The history is kept in $ENTABLE_HISTORY, or else in ~/.entable_history.
#ifndef ENTABLE_TOOLS_SHELL_LINE_EDITOR_H_
#define ENTABLE_TOOLS_SHELL_LINE_EDITOR_H_

#include <histedit.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "entable/world.h"

namespace entable::shell {

using HistoryPtr = std::unique_ptr<History, decltype(&history_end)>;

class LineEditor {
 public:
  explicit LineEditor(World& world);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  // With its newline. Nothing at the end of input, and after Ctrl-C.
  std::optional<std::string> Read(std::string_view prompt);
  void Remember(std::string_view entry);

 private:
  static LineEditor& Of(EditLine* editor);
  static char* OnPrompt(EditLine* editor);
  static unsigned char OnTab(EditLine* editor, int key);
  unsigned char CompleteWord();

  World& world_;
  std::FILE* screen_;
  std::string prompt_;
  std::string history_path_;
  HistoryPtr history_;
  std::unique_ptr<EditLine, decltype(&el_end)> editor_;
};

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_LINE_EDITOR_H_
