#include "tools/shell/script.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "entable/syntax.h"
#include "tools/shell/dot_commands.h"
#include "tools/shell/interrupt.h"

namespace entable::shell {
namespace {

class Script {
 public:
  Script(Runner& runner, Source source) : runner_(runner), source_(std::move(source)) {}

  // Takes whole lines. Once it has `caught_up` with its input, nothing that can run is left
  // waiting.
  Outcome Feed(std::string_view lines, bool caught_up);
  // Runs what is left, which needs no semicolon.
  Outcome Finish();

 private:
  bool in_statement() const { return !is_complete(pending_); }
  Outcome FeedLine(std::string_view line, bool caught_up);

  Runner& runner_;
  Source source_;  // of pending_
  std::string pending_;
  std::size_t size_when_checked_ = 0;
  bool has_semicolon_ = false;
};

Outcome Script::Feed(std::string_view lines, bool caught_up) {
  while (!lines.empty()) {
    const std::size_t size = std::min(lines.find('\n'), lines.size() - 1) + 1;
    const Outcome outcome = FeedLine(lines.substr(0, size), caught_up && size == lines.size());
    if (outcome != Outcome::kDone) return outcome;
    lines.remove_prefix(size);
  }
  return Outcome::kDone;
}

Outcome Script::Finish() {
  const std::string sql = std::exchange(pending_, {});
  size_when_checked_ = 0;
  has_semicolon_ = false;
  if (Interrupted()) return ReportError({.message = "cancelled"}, {}, source_);
  const Outcome outcome = sql.empty() ? Outcome::kDone : runner_.RunSql(sql, source_);
  source_.line += std::ranges::count(sql, '\n');
  return outcome;
}

Outcome Script::FeedLine(std::string_view line, bool caught_up) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (source_.line == 1 && pending_.empty() && line.starts_with(kByteOrderMark)) {
    line.remove_prefix(kByteOrderMark.size());
  }
  if (LooksLikeDotCommand(line) && !in_statement()) {
    Outcome outcome = Finish();
    if (outcome == Outcome::kDone) outcome = RunDotCommand(runner_, line, source_);
    ++source_.line;
    return outcome;
  }

  pending_ += line;
  has_semicolon_ |= line.find(';') != std::string_view::npos;
  // Each check reads all that is pending, so a long statement is checked only when it has doubled.
  if (!has_semicolon_ || (!caught_up && pending_.size() < 2 * size_when_checked_))
    return Outcome::kDone;
  size_when_checked_ = pending_.size();
  return in_statement() ? Outcome::kDone : Finish();
}

}  // namespace

Outcome RunText(Runner& runner, std::string_view text, const Source& source) {
  Script script(runner, source);
  const Outcome outcome = script.Feed(text, /*caught_up=*/false);
  return outcome == Outcome::kDone ? script.Finish() : outcome;
}

Outcome RunLines(Runner& runner, LineReader& input, const Source& source) {
  Script script(runner, source);
  for (std::string line; input.Next(line);) {
    const Outcome outcome = script.Feed(line, input.caught_up());
    if (outcome != Outcome::kDone) return outcome;
  }
  if (input.error().empty()) return script.Finish();
  return ReportError({.message = "cannot read: " + input.error()}, {}, source);
}

}  // namespace entable::shell
