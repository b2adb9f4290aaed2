#include "tools/shell/arguments.h"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>

#include "entable/syntax.h"
#include "tools/shell/streams.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

// Only a regular file can be looked into and still be read from its start.
bool StartsAsSavedWorld(const std::string& path) {
  constexpr std::string_view kStart = "\211ENTABLE";
  std::error_code ignored;
  std::string start(kStart.size(), ' ');
  if (std::filesystem::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kStart;
}

Input FileInput(const std::string& path) {
  if (path == "-") return {.kind = Input::Kind::kStandardInput};
  const bool is_world = LowerCase(path).ends_with(".entable") || StartsAsSavedWorld(path);
  return {.kind = is_world ? Input::Kind::kWorld : Input::Kind::kScript, .text = path};
}

std::vector<Input> InputsInOrder(const CLI::App& app, const CLI::Option* files,
                                 const CLI::Option* commands) {
  std::vector<Input> inputs;
  auto file = files->results().begin();
  auto command = commands->results().begin();
  for (const CLI::Option* option : app.parse_order()) {
    if (option == files) inputs.push_back(FileInput(*file++));
    if (option == commands) inputs.push_back({.kind = Input::Kind::kSql, .text = *command++});
  }
  return inputs;
}

Arguments AfterPrinting(const std::string& text) {
  Print(text);
  return {.exit_status = 0};
}

Arguments AfterBadUsage(const std::string& message) {
  Report("entable: error: " + message + "\nhint: see entable --help");
  return {.exit_status = 2};
}

// Returns nothing if there is more to do.
std::optional<Arguments> Parse(CLI::App& app, int argc, const char* const* argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return AfterPrinting(app.help());
  } catch (const CLI::CallForVersion& request) {
    return AfterPrinting(std::string(request.what()) + "\n");
  } catch (const CLI::ParseError& error) {
    return AfterBadUsage(error.what());
  }
  return std::nullopt;
}

void AddReadOnlyFlag(CLI::App& app, Arguments& arguments) {
  app.add_flag("--read-only", arguments.read_only, "Refuse every change to the loaded world");
}

Arguments ParseServe(int argc, const char* const* argv) {
  Arguments arguments{.serve = true};
  std::vector<std::string> paths;
  int port = 0;
  CLI::App app("Shows a world in the browser, until Ctrl-C.", "entable serve");
  app.allow_windows_style_options(false);  // which would take /path for one
  app.add_option("FILE", paths, "A script to run or a WORLD.entable to load first")->type_name("");
  app.add_option("--port", port, "The port on 127.0.0.1; by default any that is free")
      ->type_name("N")
      ->check(CLI::Range(0, 65535).description(""));
  AddReadOnlyFlag(app, arguments);
  if (std::optional<Arguments> finished = Parse(app, argc, argv)) return *finished;

  arguments.port = static_cast<std::uint16_t>(port);
  for (const std::string& path : paths) arguments.inputs.push_back(FileInput(path));
  return arguments;
}

}  // namespace

Arguments ParseArguments(int argc, const char* const* argv) {
  if (argc > 1 && std::string_view(argv[1]) == "serve") return ParseServe(argc - 1, argv + 1);
  Arguments arguments;
  std::string format = "table";
  std::vector<std::string> paths;
  CLI::App app("Entable: SQL for entity-component data.", "entable");
  app.allow_windows_style_options(false);  // which would take /path for one
  app.footer(
      "Files and -c run in the order given. With neither a script nor -c, standard input is read:\n"
      "as a shell if it is a terminal. The exit status is 1 after an error, and 2 for bad usage.\n"
      "entable serve [FILE]... [--port N] shows the world in a browser.");
  app.set_version_flag("--version", "entable " + std::string(version()));
  const CLI::Option* files =
      app.add_option("FILE", paths,
                     "A script to run, a WORLD.entable to load, or - for standard input")
          ->type_name("");
  const CLI::Option* commands =
      app.add_option("-c,--command", "Run these statements")->type_name("SQL")->take_all();
  app.add_option("--format", format, "table (the default), csv, json or markdown")
      ->type_name("NAME")
      ->take_last();
  CLI::Option* interactive =
      app.add_flag("-i,--interactive", arguments.interactive, "Open the shell after the scripts");
  app.add_flag("--pipe", arguments.pipe, "Answer one JSON request a line")->excludes(interactive);
  AddReadOnlyFlag(app, arguments);
  if (std::optional<Arguments> finished = Parse(app, argc, argv)) return *finished;

  const std::optional<Format> named = FormatNamed(format);
  if (!named) return AfterBadUsage("--format takes table, csv, json or markdown, not " + format);
  arguments.format = *named;
  arguments.inputs = InputsInOrder(app, files, commands);
  return arguments;
}

}  // namespace entable::shell
