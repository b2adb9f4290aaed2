// run_sqllogictest [--verbose] [--mode=NAME] FILE_OR_FOLDER...
// Runs files of SQLite's engine-neutral corpus, and reports pass rates and the causes of failures.
#include <absl/flags/flag.h>
#include <absl/flags/parse.h>

#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/sqllogictest/answer.h"
#include "tests/sqllogictest/record.h"
#include "tests/support/modes.h"

ABSL_FLAG(bool, verbose, false, "print every failure");
ABSL_FLAG(std::string, mode, "default", "the mode to run in");

namespace entable::test {
namespace {

constexpr double kRequiredPercent = 99.9;
constexpr int kSkippedStatus = 77;

struct PassRate {
  void Count(bool ok) {
    ++run;
    passed += ok ? 1 : 0;
  }
  double Percent() const { return run == 0 ? 100 : 100.0 * passed / run; }

  int run = 0;
  int passed = 0;
};

std::ostream& operator<<(std::ostream& out, const PassRate& rate) {
  return out << rate.passed << '/' << rate.run << " (" << std::fixed << std::setprecision(3)
             << rate.Percent() << "%)";
}

struct Score {
  void Count(const Record& record, bool ok) {
    (record.kind == Record::Kind::kQuery ? queries : statements).Count(ok);
    if (!record.expected.empty()) queries_with_rows.Count(ok);
  }

  PassRate queries;
  PassRate queries_with_rows;
  PassRate statements;
};

std::ostream& operator<<(std::ostream& out, const Score& score) {
  return out << "queries " << score.queries << ", with rows " << score.queries_with_rows
             << ", statements " << score.statements;
}

struct Mismatch {
  std::string cause;
  std::string detail;
};

// Without numbers, so that messages which differ only in those count as one cause.
std::string CauseOf(const Error& error) {
  std::string cause = Cat({to_string(error.code), ": "});
  for (const char c : error.message) {
    if (c < '0' || c > '9') {
      cause += c;
    } else if (cause.back() != 'N') {
      cause += 'N';
    }
  }
  return cause;
}

std::optional<Mismatch> RunRecord(World& world, const Record& record) {
  const Result<QueryResult> result = world.query(record.sql);
  if (record.kind == Record::Kind::kFailingStatement) {
    if (result) return Mismatch{"a statement that should fail succeeded"};
    return std::nullopt;
  }
  if (!result) return Mismatch{CauseOf(result.error()), result.error().describe() + "\n"};
  if (record.kind == Record::Kind::kStatement) return std::nullopt;
  if (result->columns().size() != record.letters.size()) return Mismatch{"wrong column count"};
  const Lines answer = FormatAnswer(record, *result);
  if (answer == record.expected) return std::nullopt;
  return Mismatch{"wrong values", DescribeDifference(record.expected, answer)};
}

class CorpusRunner {
 public:
  void Run(const std::filesystem::path& file) {
    World world = MakeWorld(ModeNamed(absl::GetFlag(FLAGS_mode)));
    Score score;
    for (const Record& record : ReadRecords(file)) {
      const std::optional<Mismatch> mismatch = RunRecord(world, record);
      score.Count(record, !mismatch);
      total_.Count(record, !mismatch);
      if (!mismatch) continue;
      const std::string place = Cat({file.string(), ":", std::to_string(record.line)});
      places_by_cause_[mismatch->cause].push_back(place);
      if (absl::GetFlag(FLAGS_verbose)) {
        std::cout << place << ": " << mismatch->cause << '\n' << record.sql << mismatch->detail;
      }
    }
    world.check().value();
    std::cout << file.string() << ": " << score << '\n' << std::flush;
  }

  int Finish() const {
    for (const auto& [cause, places] : places_by_cause_) {
      std::cout << std::setw(7) << places.size() << "  " << cause << "  (" << places[0] << ")\n";
    }
    std::cout << "total: " << total_ << '\n';
    const bool passed = total_.queries.run > 0 && total_.queries.Percent() >= kRequiredPercent &&
                        total_.queries_with_rows.Percent() >= kRequiredPercent;
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  Score total_;
  std::map<std::string, Lines> places_by_cause_;
};

int RunCorpus(std::span<char*> paths) {
  if (paths.empty()) {
    throw std::runtime_error("usage: run_sqllogictest [--verbose] [--mode=NAME] PATH...");
  }
  CorpusRunner runner;
  for (const char* path : paths) {
    if (!std::filesystem::exists(path)) {
      std::cout << "skipped: " << path << " is absent\n";
      return kSkippedStatus;
    }
    for (const std::filesystem::path& file : FindFiles(path, {".test"})) runner.Run(file);
  }
  return runner.Finish();
}

}  // namespace
}  // namespace entable::test

int main(int argc, char** argv) {
  try {
    std::vector<char*> arguments = absl::ParseCommandLine(argc, argv);
    return entable::test::RunCorpus(std::span(arguments).subspan(1));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
