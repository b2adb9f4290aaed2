#include "tests/sql_runner/check.h"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "entable/syntax.h"

namespace entable::test {
namespace {

using Kind = Expectation::Kind;

// The statement's words in upper case, with a space on both sides of each. Quoted text and
// comments are left out, and so is whatever lies in more than `max_depth` parentheses.
std::string WordsOf(std::string_view sql, int max_depth) {
  std::string words = " ";
  int depth = 0;
  for (std::size_t i = 0; i < sql.size(); ++i) {
    const auto c = static_cast<unsigned char>(sql[i]);
    if (c == '\'' || c == '"') i = std::min(sql.find(sql[i], i + 1), sql.size());
    if (c == '-' && sql.substr(i).starts_with("--")) i = std::min(sql.find('\n', i), sql.size());
    if (c == '(') ++depth;
    if (c == ')') --depth;
    if (depth <= max_depth && (std::isalnum(c) != 0 || c == '_')) {
      words += static_cast<char>(std::toupper(c));
    } else if (words.back() != ' ') {
      words += ' ';
    }
  }
  return words;
}

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool IsOrdered(std::string_view sql) { return Contains(WordsOf(sql, 0), " ORDER BY "); }

bool OnlyReads(std::string_view sql) {
  const std::string words = WordsOf(sql, static_cast<int>(sql.size()));
  const bool is_query =
      words.starts_with(" SELECT ") || words.starts_with(" VALUES ") || words.starts_with(" WITH ");
  return is_query && !Contains(words, " INSERT ") && !Contains(words, " UPDATE ") &&
         !Contains(words, " DELETE ");
}

Lines ContentOf(World& world) {
  Lines queries = {"SELECT * FROM sys.schema", "SELECT entity FROM {}"};
  const QueryResult components = world.query("SELECT name, kind FROM sys.components").value();
  for (const auto& [name, kind] : components.rows<std::string, std::string>()) {
    const bool has_entity = kind != "relation" && kind != "singleton";
    queries.push_back(Cat({"SELECT ", has_entity ? "entity, " : "", "* FROM ", quote_name(name)}));
  }
  Lines content;
  for (const std::string& query : queries) {
    content.push_back(query);
    const Lines rows = FormatRows(world.query(query).value());
    content.insert(content.end(), rows.begin(), rows.end());
  }
  return content;
}

Result<QueryResult> RunWithParameters(World& world, const std::string& sql, const Step& step) {
  if (step.parameters.empty()) return world.query(sql);
  NamedValues values;
  for (const std::string_view parameter : step.parameters) {
    const std::size_t equals = parameter.find('=');
    values.emplace(Trim(parameter.substr(0, equals)),
                   world.query(Cat({"SELECT ", parameter.substr(equals + 1)})).value().at(0, 0));
  }
  return world.query(sql, values);
}

std::string Unless(bool holds, std::string_view what, std::string_view expected,
                   std::string_view actual) {
  return holds ? "" : Cat({"  expected ", what, ": ", expected, "\n  got: ", actual, "\n"});
}

std::string CheckEqual(std::string_view what, std::string_view expected, std::string_view actual) {
  return Unless(expected == actual, what, expected, actual);
}

std::string CheckHolds(std::string_view what, std::string_view part, std::string_view actual) {
  return Unless(Contains(actual, part), what, part, actual);
}

std::string CheckError(const Step& step, const Expectation& expected, const Error& error) {
  switch (expected.kind) {
    case Kind::kError:
      return Unless(expected.text == to_string(error.code), "error", expected.text,
                    Cat({to_string(error.code), ": ", error.message}));
    case Kind::kMessage:
      return CheckHolds("a message with", expected.text, error.message);
    case Kind::kHint:
      return CheckHolds("a hint with", expected.text, error.hint);
    case Kind::kPlace: {
      const std::string place = error.line == 0 ? "no place" : step.sql.substr(error.offset);
      return Unless(place.starts_with(expected.text), "an error at", expected.text, Trim(place));
    }
    default:
      return "  a statement that fails has no result to check\n";
  }
}

std::string CheckResult(World& world, const Step& step, const Expectation& expected,
                        const QueryResult& result) {
  Lines names;
  Lines types;
  for (const Column& column : result.columns()) {
    names.push_back(column.name);
    types.emplace_back(to_string(column.type));
  }
  switch (expected.kind) {
    case Kind::kRowCount:
      return CheckEqual("rows", expected.text, std::to_string(result.row_count()));
    case Kind::kColumns:
      return CheckEqual("columns", expected.text, Join(names, ", "));
    case Kind::kTypes:
      return CheckEqual("types", expected.text, Join(types, ", "));
    case Kind::kChanged:
      return CheckEqual("changed", expected.text, std::to_string(result.changed()));
    case Kind::kWarning:
      return CheckHolds("a warning with", expected.text, Join(result.warnings(), "\n"));
    case Kind::kWarningCount:
      return CheckEqual("warnings", expected.text, std::to_string(result.warnings().size()));
    case Kind::kPlanHas:
    case Kind::kPlanLacks: {
      const std::string plan =
          Join(FormatRows(RunWithParameters(world, "EXPLAIN " + step.sql, step).value()), "\n");
      const bool wanted = expected.kind == Kind::kPlanHas;
      return Unless(Contains(plan, expected.text) == wanted,
                    wanted ? "a plan with" : "a plan without", expected.text, plan);
    }
    default:
      return "  'message', 'hint' and 'at' need an 'error'\n";
  }
}

std::string CheckRows(const Step& step, const QueryResult& result) {
  if (step.rows.empty()) return "";
  const bool ordered = IsOrdered(step.sql);
  const Lines expected = ordered ? step.rows : Sorted(step.rows);
  const Lines actual = ordered ? FormatRows(result) : Sorted(FormatRows(result));
  return expected == actual ? "" : DescribeDifference(expected, actual);
}

std::string CheckSuccess(World& world, const Step& step) {
  const Result<QueryResult> result = RunWithParameters(world, step.sql, step);
  if (!result) {
    const Error& error = result.error();
    return Cat({"  failed with ", to_string(error.code), ": ", error.describe(), "\n"});
  }
  std::string faults = CheckRows(step, *result);
  for (const Expectation& expected : step.expectations) {
    faults += CheckResult(world, step, expected, *result);
  }
  return faults;
}

std::string CheckFailure(World& world, const Step& step) {
  const Lines before = ContentOf(world);
  const Result<QueryResult> result = RunWithParameters(world, step.sql, step);
  if (result) return Cat({"  expected an error\n  got: ", Join(FormatRows(*result), "; "), "\n"});
  std::string faults;
  for (const Expectation& expected : step.expectations) {
    faults += CheckError(step, expected, result.error());
  }
  if (const Lines after = ContentOf(world); after != before) {
    faults += "  the failed statement changed the world\n" + DescribeDifference(before, after);
  }
  return faults;
}

}  // namespace

std::string CheckStep(World& world, const Step& step) {
  const bool must_fail =
      std::ranges::count(step.expectations, Kind::kError, &Expectation::kind) > 0;
  const auto check = must_fail ? CheckFailure : CheckSuccess;
  try {
    std::string faults = check(world, step);
    if (!faults.empty() || !OnlyReads(step.sql)) return faults;
    faults = check(world, step);
    return faults.empty() ? faults : "  on the second run\n" + faults;
  } catch (const Exception& exception) {
    return Cat({"  a query of the runner's own failed: ", exception.what(), "\n"});
  }
}

}  // namespace entable::test
