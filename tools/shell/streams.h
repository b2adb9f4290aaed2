// The command's input and output.
//
// Standard output is buffered until Flush. If it cannot be written the process ends: quietly with
// status 141 when its reader has gone, as after `| head`, and otherwise with a message and
// status 1.
#ifndef ENTABLE_TOOLS_SHELL_STREAMS_H_
#define ENTABLE_TOOLS_SHELL_STREAMS_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "entable/world.h"

namespace entable::shell {

void Print(std::string_view text);
// Adds the semicolon. Control characters are made visible on a terminal, and only there.
void PrintSql(std::string_view statement);
void Flush();

// If standard error is a terminal, shows there how far a statement has come, once it has been
// reporting for half a second. The next Flush erases the line and starts the wait again.
void ShowProgress(const Progress& progress);

// Writes a line to standard error, after any output before it, with control characters made
// visible.
void Report(std::string_view message);

// The width of the terminal on standard output, or 0 if it is not one.
std::size_t TerminalWidth();

// Hands over each line of a file as soon as it has arrived. Lines may be of any length.
class LineReader {
 public:
  LineReader() = default;  // standard input
  explicit LineReader(const std::string& path);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  // The line keeps its newline. False at the end, and on an error.
  bool Next(std::string& line);
  // Whether all that has arrived has been handed over.
  bool caught_up() const { return position_ == buffer_.size(); }
  // Why the file could not be opened or read; empty if it could.
  const std::string& error() const { return error_; }

 private:
  bool Refill();

  int file_ = 0;
  bool owns_file_ = false;
  bool at_end_ = false;
  std::string buffer_;
  std::size_t position_ = 0;
  std::string error_;
};

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_STREAMS_H_
