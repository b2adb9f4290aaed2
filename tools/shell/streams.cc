#include "tools/shell/streams.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "tools/shell/interrupt.h"
#include "tools/shell/system.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

constexpr int kStatusOfBrokenPipe = 141;
constexpr std::size_t kBufferBytes = std::size_t{1} << 16;
constexpr std::chrono::milliseconds kProgressDelay{500};
constexpr std::chrono::milliseconds kProgressInterval{100};

std::string& UnwrittenOutput() {
  static std::string output;
  return output;
}

bool WriteAll(int file, std::string_view text) {
  while (!text.empty()) {
    const std::ptrdiff_t written = WriteSome(file, text.data(), text.size());
    if (written < 0 && !MayRetry(file, /*writes=*/true)) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return true;
}

struct ProgressLine {
  std::optional<std::chrono::steady_clock::time_point> next_drawing;
  std::size_t width = 0;  // of what is on the screen
};

ProgressLine progress_line;

// Spaces erase on any terminal, whatever escape sequences it knows.
void DrawProgress(const std::string& text) {
  WriteAll(kStandardErrorFile, "\r" + std::string(progress_line.width, ' ') + "\r" + text);
  progress_line.width = Width(text);
}

std::string ProgressText(const Progress& progress) {
  if (progress.total == 0) return Visible(progress.activity);
  const double share = static_cast<double>(progress.done) / static_cast<double>(progress.total);
  return std::to_string(static_cast<int>(100 * std::min(share, 1.0))) + "% " +
         Visible(progress.activity);
}

}  // namespace

void Print(std::string_view text) {
  UnwrittenOutput() += text;
  if (UnwrittenOutput().size() >= kBufferBytes) Flush();
}

void PrintSql(std::string_view statement) {
  Print(TerminalWidth() > 0 ? VisibleLines(statement) : std::string(statement));
  Print(";\n");
}

void ShowProgress(const Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (!progress_line.next_drawing) progress_line.next_drawing = now + kProgressDelay;
  if (now < *progress_line.next_drawing) return;
  progress_line.next_drawing = now + kProgressInterval;
  // The last column stays empty, so that the line never wraps.
  const std::size_t width = WidthOfTerminal(kStandardErrorFile);
  if (width > 1) DrawProgress(CutToWidth(ProgressText(progress), width - 1));
}

void Flush() {
  if (progress_line.width > 0) DrawProgress("");
  progress_line.next_drawing.reset();
  if (!WriteAll(kStandardOutputFile, UnwrittenOutput())) {
    if (errno == EPIPE) std::_Exit(kStatusOfBrokenPipe);
    const std::string reason = std::strerror(errno);
    WriteAll(kStandardErrorFile, "entable: error: cannot write the output: " + reason + "\n");
    std::_Exit(EXIT_FAILURE);
  }
  UnwrittenOutput().clear();
}

void Report(std::string_view message) {
  Flush();
  WriteAll(kStandardErrorFile, VisibleLines(message) + "\n");
}

std::size_t TerminalWidth() { return WidthOfTerminal(kStandardOutputFile); }

LineReader::LineReader(const std::string& path)
    : file_(OpenToRead(path)), owns_file_(file_ >= 0), at_end_(file_ < 0) {
  if (file_ < 0) error_ = std::strerror(errno);
}

LineReader::~LineReader() {
  if (owns_file_) CloseFile(file_);
}

bool LineReader::Next(std::string& line) {
  line.clear();
  do {
    const std::size_t newline = buffer_.find('\n', position_);
    const std::size_t end = newline == std::string::npos ? buffer_.size() : newline + 1;
    line.append(buffer_, position_, end - position_);
    position_ = end;
    if (newline != std::string::npos) return true;
  } while (Refill());
  return !line.empty() && error_.empty();
}

bool LineReader::Refill() {
  if (at_end_) return false;
  buffer_.resize(kBufferBytes);
  std::ptrdiff_t count = 0;
  do {
    count = ReadSome(file_, buffer_.data(), buffer_.size());
  } while (count < 0 && !Interrupted() && MayRetry(file_, /*writes=*/false));
  if (count < 0) error_ = std::strerror(errno);
  at_end_ = count <= 0;
  buffer_.resize(at_end_ ? 0 : count);
  position_ = 0;
  return !at_end_;
}

}  // namespace entable::shell
