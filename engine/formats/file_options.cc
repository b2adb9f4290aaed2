// Checks the options of read_csv, read_json and COPY, and finds the format of a file.
#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "common/cell_text.h"
#include "common/exhaustion.h"
#include "common/platform/files.h"
#include "common/strings.h"
#include "engine/formats/source_text.h"
#include "engine/formats/table_file.h"
#include "parser/column_types.h"

namespace entable::internal {
namespace {

template <typename T>
using OptionWord = std::pair<std::string_view, T>;

constexpr auto kFormatWords = std::to_array<OptionWord<FileFormat>>({
    {"csv", FileFormat::kCsv},
    {"tsv", FileFormat::kTsv},
    {"json", FileFormat::kJson},
    {"jsonl", FileFormat::kJsonLines},
    {"ndjson", FileFormat::kJsonLines},
    {"geojson", FileFormat::kJson},
    {"ldtk", FileFormat::kJson},
});

constexpr auto kCompressionExtensions = std::to_array<OptionWord<Compression>>({
    {"gz", Compression::kGzip},
    {"zst", Compression::kZstd},
});

constexpr auto kEncodingWords = std::to_array<OptionWord<FileEncoding>>({
    {"utf8", FileEncoding::kUtf8},
    {"utf16", FileEncoding::kUtf16Le},
    {"utf16le", FileEncoding::kUtf16Le},
    {"utf16be", FileEncoding::kUtf16Be},
    {"windows1252", FileEncoding::kWindows1252},
    {"cp1252", FileEncoding::kWindows1252},
    {"latin1", FileEncoding::kWindows1252},
    {"iso88591", FileEncoding::kWindows1252},
});

// What other tools call our options.
constexpr auto kForeignOptionNames = std::to_array<OptionWord<std::string_view>>({
    {"sep", "delimiter"},
    {"delim", "delimiter"},
    {"separator", "delimiter"},
    {"nullstr", "null"},
    {"navalues", "null"},
    {"allvarchar", "all_text"},
    {"skiprows", "skip"},
    {"decimalseparator", "decimal"},
    {"quotechar", "quote"},
    {"dtype", "types"},
    {"columns", "types"},
    {"recordpath", "path"},
});

// Ignores case, hyphens and underscores.
template <typename T, std::size_t N>
std::optional<T> FindOptionWord(const std::array<OptionWord<T>, N>& words, std::string_view word) {
  std::string folded = FoldCase(word);
  std::erase_if(folded, [](char c) { return c == '-' || c == '_'; });
  const auto found = std::ranges::find(words, folded, &OptionWord<T>::first);
  return found == words.end() ? std::nullopt : std::optional<T>(found->second);
}

[[noreturn]] void FailOptionValue(const FileOption& option, std::string_view expected) {
  Fail(ErrorCode::invalid_argument,
       Concat(FoldCase(option.name), " must be ", expected, ", not ", DescribeValue(option.value)),
       option.span);
}

std::string_view OptionText(const FileOption& option) {
  if (option.value.type() != Type::text) FailOptionValue(option, "text in single quotes");
  return option.value.text();
}

bool OptionFlag(const FileOption& option) {
  Bool flag = 0;
  if (!ParseCell(to_string(option.value), flag)) FailOptionValue(option, "true or false");
  return flag != 0;
}

void SetFormatOption(const FileOption& option, FileOptions& options) {
  const auto format = FindOptionWord(kFormatWords, OptionText(option));
  if (!format) FailOptionValue(option, "'csv', 'tsv', 'json' or 'jsonl'");
  options.format = *format;
}

void SetEncodingOption(const FileOption& option, FileOptions& options) {
  options.encoding = FindOptionWord(kEncodingWords, OptionText(option));
  if (!options.encoding) {
    FailOptionValue(option, "'utf-8', 'utf-16', 'utf-16be' or 'windows-1252'");
  }
}

void SetDelimiterOption(const FileOption& option, FileOptions& options) {
  constexpr std::string_view kAllowed = ",;\t| :^~!$%&*/=@\x01\x1F";
  if (SameName(OptionText(option), "spaces")) {
    options.delimiter = kRunsOfBlanks;
    return;
  }
  const std::string_view text = OptionText(option) == "\\t" ? "\t" : OptionText(option);
  if (text.size() != 1 || kAllowed.find(text[0]) == std::string_view::npos) {
    FailOptionValue(
        option, "one character that is not part of values, such as ',', ';' or '\\t', or 'spaces'");
  }
  options.delimiter = text[0];
}

void SetDecimalOption(const FileOption& option, FileOptions& options) {
  const std::string_view text = OptionText(option);
  if (text != "." && text != ",") FailOptionValue(option, "'.' or ','");
  options.decimal = text[0];
}

void SetQuoteOption(const FileOption& option, FileOptions& options) {
  const std::string_view text = OptionText(option);
  if (!text.empty() && text != "\"" && text != "'") {
    FailOptionValue(option, "'\"', '''' or, for none, ''");
  }
  options.quote = text.empty() ? std::nullopt : std::optional(text[0]);
}

void SetSkipOption(const FileOption& option, FileOptions& options) {
  if (!IsInteger(option.value.type()) || option.value.as<std::int64_t>() < 0) {
    FailOptionValue(option, "a number of lines, 0 or more");
  }
  options.skip = option.value.as<std::size_t>();
}

void SetNullOption(const FileOption& option, FileOptions& options) {
  options.null = OptionText(option);
  if (options.null.find_first_of(",;\t|\"\r\n") != std::string::npos ||
      TrimBlanks(options.null) != options.null) {
    FailOptionValue(option, "text that needs no quotes in a file, such as 'NA'");
  }
}

// Runs `parse` on the text of the option, and puts its faults at the option.
template <typename Parse>
auto ParseOptionText(const FileOption& option, Parse parse, std::string_view example) {
  const std::string_view text = OptionText(option);
  try {
    return parse(text);
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    Fail(ErrorCode::invalid_argument,
         Concat("in the option ", FoldCase(option.name), ": ", failure.message), option.span,
         failure.hint.empty() ? Concat("as in ", example) : failure.hint);
  }
}

void SetTypesOption(const FileOption& option, FileOptions& options) {
  options.types = ParseOptionText(option, ParseColumnTypes, R"(types = 'hp INT, "unit id" TEXT')");
  std::unordered_set<std::string> seen;
  for (const Column& column : options.types) {
    if (column.type == Type::object) FailOptionValue(option, "types that a file can hold");
    if (!seen.insert(FoldCase(column.name)).second) {
      FailOptionValue(option, "a list that names each column once");
    }
  }
}

void SetPathOption(const FileOption& option, FileOptions& options) {
  options.path = ParseOptionText(option, ParseJsonPath, "path = 'layers.objects'");
}

template <bool FileOptions::* kFlag>
void SetFlagOption(const FileOption& option, FileOptions& options) {
  options.*kFlag = OptionFlag(option);
}

struct FileOptionRule {
  std::string_view name;
  void (*set)(const FileOption&, FileOptions&);
  bool for_writing = false;
  bool for_json = false;
  bool for_csv = true;
};

constexpr auto kFileOptionRules = std::to_array<FileOptionRule>({
    {.name = "format", .set = SetFormatOption, .for_writing = true, .for_json = true},
    {.name = "delimiter", .set = SetDelimiterOption, .for_writing = true},
    {.name = "header", .set = SetFlagOption<&FileOptions::header>, .for_writing = true},
    {.name = "skip", .set = SetSkipOption},
    {.name = "encoding", .set = SetEncodingOption, .for_json = true},
    {.name = "decimal", .set = SetDecimalOption, .for_writing = true},
    {.name = "quote", .set = SetQuoteOption},
    {.name = "null", .set = SetNullOption, .for_writing = true},
    {.name = "all_text", .set = SetFlagOption<&FileOptions::all_text>, .for_json = true},
    {.name = "types", .set = SetTypesOption, .for_json = true},
    {.name = "path", .set = SetPathOption, .for_json = true, .for_csv = false},
    {.name = "escape_formulas",
     .set = SetFlagOption<&FileOptions::escape_formulas>,
     .for_writing = true},
});

const FileOptionRule& FindFileOptionRule(const FileOption& option) {
  std::vector<std::string> names;
  for (const FileOptionRule& rule : kFileOptionRules) {
    if (SameName(rule.name, option.name)) return rule;
    names.emplace_back(rule.name);
  }
  std::string hint =
      SuggestName(FindOptionWord(kForeignOptionNames, option.name).value_or(option.name), names);
  if (hint.empty()) hint = "the options are " + JoinStrings(names, ", ");
  Fail(ErrorCode::invalid_argument, Concat("unknown option ", Abbreviate(option.name)), option.span,
       std::move(hint));
}

// Takes it off `path`, with its dot.
std::string_view TakeExtension(std::string_view& path) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return "";
  const std::string_view extension = path.substr(dot + 1);
  path = path.substr(0, dot);
  return extension;
}

FileFormat FormatOfPath(std::string_view path, std::string_view extension,
                        std::optional<FileFormat> fallback) {
  const std::optional<FileFormat> format =
      SameName(extension, "txt") ? FileFormat::kCsv : FindOptionWord(kFormatWords, extension);
  if (format && (!fallback || IsJsonFormat(*fallback) == IsJsonFormat(*format))) return *format;
  if (fallback) return *fallback;
  Fail(ErrorCode::invalid_argument,
       Concat("cannot tell the format of ", ShowText(path), " from its name"), {},
       "end it in .csv, .tsv, .json or .jsonl, use read_csv or read_json, or give COPY the option "
       "format");
}

}  // namespace

FileOptions ParseFileOptions(std::string_view path, std::span<const FileOption> given, FileUse use,
                             std::optional<FileFormat> fallback) {
  CheckFilePath(path);
  FileOptions options;
  std::vector<std::string_view> seen;
  for (const FileOption& option : given) {
    const FileOptionRule& rule = FindFileOptionRule(option);
    const auto refuse = [&](std::string_view why) {
      Fail(ErrorCode::invalid_argument, Concat("the option ", rule.name, why), option.span);
    };
    if (std::ranges::count(seen, rule.name) != 0) refuse(" is given twice");
    if (use == FileUse::kWrite && !rule.for_writing) refuse(" is only for reading");
    seen.push_back(rule.name);
    rule.set(option, options);
    if (options.delimiter && options.null.find(*options.delimiter) != std::string::npos) {
      refuse(" puts the delimiter inside the text for NULL");
    }
  }
  if (use == FileUse::kWrite && options.delimiter == kRunsOfBlanks) {
    Fail(ErrorCode::invalid_argument, "delimiter = 'spaces' is only for reading", {},
         "give delimiter = ' '");
  }
  std::string_view stem = path;
  std::string_view extension = TakeExtension(stem);
  if (const auto compression = FindOptionWord(kCompressionExtensions, extension)) {
    options.compression = *compression;
    extension = TakeExtension(stem);
  }
  if (std::ranges::count(seen, "format") == 0) {
    options.format = FormatOfPath(path, extension, fallback);
    options.is_plain_text = !FindOptionWord(kFormatWords, extension);
  }
  const bool is_json = IsJsonFormat(options.format);
  for (const FileOption& option : given) {
    const FileOptionRule& rule = FindFileOptionRule(option);
    if (is_json ? rule.for_json : rule.for_csv) continue;
    Fail(ErrorCode::invalid_argument,
         Concat("the option ", rule.name,
                is_json ? " is for CSV and TSV, not JSON" : " is for JSON, not CSV or TSV"),
         option.span);
  }
  return options;
}

}  // namespace entable::internal
