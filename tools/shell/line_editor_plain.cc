#include "tools/shell/line_editor.h"
#include "tools/shell/streams.h"

namespace entable::shell {
namespace {

class PlainEditor final : public LineEditor {
 public:
  std::optional<std::string> Read(std::string_view prompt) override {
    Print(prompt);
    Flush();
    if (std::string line; input_->Next(line)) return line;
    input_.emplace();  // Ctrl-C ends a read as the end of input does
    Print("\n");
    Flush();
    return std::nullopt;
  }

 private:
  std::optional<LineReader> input_{std::in_place};
};

}  // namespace

std::unique_ptr<LineEditor> LineEditor::Make(World& /*world*/) {
  return std::make_unique<PlainEditor>();
}

}  // namespace entable::shell
