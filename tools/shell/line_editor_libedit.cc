#include <fcntl.h>
#include <histedit.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <vector>

#include "tools/shell/completion.h"
#include "tools/shell/line_editor.h"
#include "tools/shell/streams.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

using HistoryPtr = std::unique_ptr<History, decltype(&history_end)>;

constexpr int kHistoryEntries = 2000;
constexpr std::size_t kMostChoicesListed = 100;

// Empty if there is to be no file.
std::string HistoryPath() {
  std::string path;
  if (const char* chosen = std::getenv("ENTABLE_HISTORY")) {
    path = chosen;
  } else if (const char* home = std::getenv("HOME")) {
    path = std::string(home) + "/.entable_history";
  }
  // Saving makes the file private, which must not happen to /dev/null.
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) ? "" : path;
}

// Keeps other shells out of the history file. One that is stopped inside holds none up for long.
class HistoryLock {
 public:
  HistoryLock(const std::string& path, int flags)
      : file_(open(path.c_str(), O_CLOEXEC | flags, S_IRUSR | S_IWUSR)) {
    constexpr int kMostAttempts = 200;
    constexpr useconds_t kPauseMicroseconds = 5000;
    for (int attempt = 0; file_ >= 0 && attempt < kMostAttempts; ++attempt) {
      if (flock(file_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
      usleep(kPauseMicroseconds);
    }
  }
  HistoryLock(const HistoryLock&) = delete;
  HistoryLock& operator=(const HistoryLock&) = delete;
  ~HistoryLock() {
    if (file_ >= 0) close(file_);
  }

 private:
  int file_;
};

// With the entries of the file at `path`, if there is one.
HistoryPtr LoadHistory(const std::string& path) {
  HistoryPtr entries(history_init(), history_end);
  if (!entries) throw std::bad_alloc();
  HistEvent event;
  history(entries.get(), &event, H_SETSIZE, kHistoryEntries);
  history(entries.get(), &event, H_SETUNIQUE, 1);
  if (!path.empty()) history(entries.get(), &event, H_LOAD, path.c_str());
  return entries;
}

HistoryPtr LoadHistoryUnderLock(const std::string& path) {
  const HistoryLock lock(path, O_RDONLY);
  return LoadHistory(path);
}

// The file is read again, since other shells add to it too.
bool AppendToHistory(const std::string& path, const std::string& entry) {
  const HistoryLock lock(path, O_RDWR | O_CREAT);
  const HistoryPtr entries = LoadHistory(path);
  HistEvent event;
  history(entries.get(), &event, H_ENTER, entry.c_str());
  return history(entries.get(), &event, H_SAVE, path.c_str()) >= 0;
}

bool MoreInputIsWaiting() {
  int bytes = 0;
  return ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0;
}

std::string ListChoices(const std::vector<std::string>& choices) {
  const std::size_t listed = std::min(choices.size(), kMostChoicesListed);
  std::size_t width = 0;
  for (std::size_t i = 0; i < listed; ++i) width = std::max(width, Width(choices[i]) + 2);
  const std::size_t per_line = std::max<std::size_t>(TerminalWidth() / width, 1);
  std::string list;
  for (std::size_t i = 0; i < listed; ++i) {
    if (i % per_line == 0) list += '\n';
    list.append(choices[i]).append(width - Width(choices[i]), ' ');
  }
  if (listed < choices.size()) list += "\nand " + std::to_string(choices.size() - listed) + " more";
  return list += '\n';
}

class LibeditEditor final : public LineEditor {
 public:
  explicit LibeditEditor(World& world);

  std::optional<std::string> Read(std::string_view prompt) override;
  void Remember(std::string_view entry) override;

 private:
  static LibeditEditor& Of(EditLine* editor);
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

LibeditEditor::LibeditEditor(World& world)
    : world_(world),
      screen_(TerminalWidth() > 0 ? stdout : stderr),
      history_path_(HistoryPath()),
      history_(LoadHistoryUnderLock(history_path_)),
      editor_(el_init("entable", stdin, screen_, stderr), el_end) {
  if (!editor_) throw std::bad_alloc();
  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_PROMPT, OnPrompt);
  el_set(editor, EL_HIST, history, history_.get());
  el_wset(editor, EL_ADDFN, L"complete", L"Complete a name", OnTab);  // el_set leaks the names
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
}

std::optional<std::string> LibeditEditor::Read(std::string_view prompt) {
  prompt_ = prompt;
  // libedit shows the prompt first, and the terminal would echo keys pressed in between.
  el_set(editor_.get(), EL_PREP_TERM, 1);
  int size = 0;
  const char* line = el_gets(editor_.get(), &size);
  if (line != nullptr && size > 0) return line;
  std::fputs("\n", screen_);
  std::fflush(screen_);
  return std::nullopt;
}

void LibeditEditor::Remember(std::string_view entry) {
  const std::string text(Trim(entry));
  if (text.empty()) return;
  HistEvent event;
  history(history_.get(), &event, H_ENTER, text.c_str());
  if (history_path_.empty() || AppendToHistory(history_path_, text)) return;
  Report("warning: cannot save the history in " + history_path_);
  history_path_.clear();
}

LibeditEditor& LibeditEditor::Of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LibeditEditor*>(self);
}

char* LibeditEditor::OnPrompt(EditLine* editor) { return Of(editor).prompt_.data(); }

unsigned char LibeditEditor::OnTab(EditLine* editor, int /*key*/) {
  try {
    return Of(editor).CompleteWord();
  } catch (const std::exception&) {  // it must not unwind through libedit
    return CC_ERROR;
  }
}

unsigned char LibeditEditor::CompleteWord() {
  EditLine* editor = editor_.get();
  const LineInfo* line = el_line(editor);
  const std::string before(line->buffer, line->cursor);
  if (Trim(before).empty() || MoreInputIsWaiting()) {  // an indent, or part of pasted text
    el_insertstr(editor, "\t");
    return CC_REFRESH;
  }

  const Completion completion = Complete(world_, before);
  if (completion.choices.empty()) return CC_ERROR;
  if (completion.choices.size() > 1 && completion.shared.size() <= completion.word.size()) {
    std::fputs(ListChoices(completion.choices).c_str(), screen_);
    return CC_REDISPLAY;
  }
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  el_deletestr(editor, static_cast<int>(std::ranges::count_if(completion.word, starts_character)));
  el_insertstr(editor, completion.shared.c_str());
  return CC_REFRESH;
}

}  // namespace

std::unique_ptr<LineEditor> LineEditor::Make(World& world) {
  return std::make_unique<LibeditEditor>(world);
}

}  // namespace entable::shell
