#include "tools/shell/dot_commands.h"

#include <algorithm>
#include <array>
#include <utility>

#include "tools/shared/dump.h"
#include "tools/shell/interrupt.h"
#include "tools/shell/script.h"
#include "tools/shell/streams.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

constexpr int kDeepestRead = 32;

struct DotCall {
  Runner& runner;
  std::string_view line;
  const Source& source;
  std::string argument;

  Outcome Fail(std::string message, std::string hint = {}) const {
    const std::size_t indent = line.find('.');
    return ReportError({.message = std::move(message),
                        .hint = std::move(hint),
                        .line = 1,
                        .column = indent + 1,
                        .offset = indent,
                        .length = Trim(line).size()},
                       line, source);
  }
};

struct DotCommand {
  std::string_view name;
  std::string_view argument;
  std::string_view help;
  Outcome (*run)(const DotCall&);
};

Outcome DotCheck(const DotCall& call) {
  const Result<void> status = call.runner.world().check();
  if (!status) return call.Fail(status.error().message, status.error().hint);
  Print("ok\n");
  return Outcome::kDone;
}

Outcome DotDump(const DotCall& call) {
  const Result<void> status = tools::DumpWorld(call.runner.world(), [](const std::string& sql) {
    if (Interrupted()) throw Exception({.code = ErrorCode::cancelled, .message = "cancelled"});
    PrintSql(sql);
  });
  return status ? Outcome::kDone : call.Fail(status.error().message, status.error().hint);
}

Outcome DotFormat(const DotCall& call) {
  Format& format = call.runner.display().format;
  if (call.argument.empty()) {
    Print(std::string(kFormatNames[static_cast<std::size_t>(format)]) + "\n");
  } else if (const std::optional<Format> named = FormatNamed(call.argument)) {
    format = *named;
  } else {
    return call.Fail("unknown format " + call.argument, "use table, csv, json or markdown");
  }
  return Outcome::kDone;
}

Outcome DotRead(const DotCall& call) {
  if (call.argument.empty()) return call.Fail(".read needs the name of a file");
  if (call.source.depth == kDeepestRead) {
    return call.Fail(".read is nested more than " + std::to_string(kDeepestRead) + " deep",
                     "does a script read itself?");
  }
  LineReader input(call.argument);
  if (!input.error().empty())
    return call.Fail("cannot read " + call.argument + ": " + input.error());
  return RunLines(call.runner, input, {.name = call.argument, .depth = call.source.depth + 1});
}

Outcome DotSchema(const DotCall& call) {
  const Result<QueryResult> schema = call.runner.world().query("SELECT name, sql FROM sys.schema");
  if (!schema) return call.Fail(schema.error().message, schema.error().hint);
  bool found = call.argument.empty();
  for (const auto& [name, sql] : schema->rows<std::string, std::string>()) {
    if (!call.argument.empty() && LowerCase(name) != LowerCase(call.argument)) continue;
    PrintSql(sql);
    found = true;
  }
  return found ? Outcome::kDone
               : call.Fail("nothing is named " + call.argument, ".schema alone lists everything");
}

Outcome DotTimer(const DotCall& call) {
  const std::string state = LowerCase(call.argument);
  if (state != "on" && state != "off") return call.Fail(".timer takes on or off");
  call.runner.display().timer = state == "on";
  return Outcome::kDone;
}

Outcome DotQuit(const DotCall& /*call*/) { return Outcome::kQuit; }
Outcome DotHelp(const DotCall& call);

constexpr auto kDotCommands = std::to_array<DotCommand>({
    {".check", "", "verify the world's storage, links and indexes", DotCheck},
    {".dump", "", "print SQL that rebuilds the world", DotDump},
    {".format", "[NAME]", "print results as table, csv, json or markdown", DotFormat},
    {".help", "", "show this list", DotHelp},
    {".quit", "", "leave; Ctrl-D does too", DotQuit},
    {".read", "FILE", "run a script", DotRead},
    {".schema", "[NAME]", "show the statements that create everything, or one thing", DotSchema},
    {".timer", "on|off", "show how long each statement takes", DotTimer},
});

Outcome DotHelp(const DotCall& /*call*/) {
  for (const DotCommand& command : kDotCommands) {
    std::string usage = std::string(command.name) + " " + std::string(command.argument);
    usage.resize(18, ' ');
    Print(usage.append(command.help) + "\n");
  }
  Print(
      "\nAnything else is SQL, and ends with a semicolon. Tab completes a name.\n"
      "Ctrl-C cancels a statement. To look around, try:\n"
      "  SELECT * FROM sys.components;\n"
      "  SELECT * FROM sys.functions;\n");
  return Outcome::kDone;
}

std::string_view WithoutQuotes(std::string_view text) {
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '\'' || text[0] == '"');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

bool LooksLikeDotCommand(std::string_view line) {
  line = Trim(line);
  return line.size() > 1 && line[0] == '.' && IsLetter(line[1]);
}

Outcome RunDotCommand(Runner& runner, std::string_view line, const Source& source) {
  std::string_view words = Trim(line);
  if (words.ends_with(';')) words.remove_suffix(1);
  const std::string name = LowerCase(words.substr(0, words.find_first_of(" \t")));
  const DotCall call{runner, line, source,
                     std::string(WithoutQuotes(Trim(words.substr(name.size()))))};

  const auto command = std::ranges::find(kDotCommands, name, &DotCommand::name);
  if (command == kDotCommands.end())
    return call.Fail("unknown command " + name, ".help lists the commands, and .quit leaves");
  if (command->argument.empty() && !call.argument.empty())
    return call.Fail(name + " takes no argument");
  const Outcome outcome = command->run(call);
  Flush();
  return outcome;
}

std::vector<std::string> DotCommandNames() {
  std::vector<std::string> names;
  names.reserve(kDotCommands.size());
  for (const DotCommand& command : kDotCommands) names.emplace_back(command.name);
  return names;
}

}  // namespace entable::shell
