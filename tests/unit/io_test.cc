// Reading and writing table files, below SQL.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "common/interrupt.h"
#include "common/platform/files.h"
#include "common/strings.h"
#include "engine/formats/compression.h"
#include "engine/formats/table_file.h"

namespace entable::internal::io_test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Options = std::vector<FileOption>;
using Fields = std::vector<WantedField>;

TableData Load(const std::string& name, const std::string& bytes, const Options& options = {},
               const Fields& wanted = {}) {
  return ReadTableBytes(name, bytes, ParseFileOptions(name, options, FileUse::kRead), wanted);
}

std::string ShowCells(const ColumnBuffer& column) {
  std::string shown(to_string(column.type()));
  for (std::size_t row = 0; row < column.size(); ++row) {
    const Value value = column.view().ValueAt(row);
    shown += ' ' + (value.type() == Type::text ? Quote(value.text(), '\'') : to_string(value));
  }
  return shown;
}

template <typename Action>
std::string Outcome(Action action) {
  try {
    return action();
  } catch (const Failure& failure) {
    return Concat("error: ", failure.message, " | ", failure.hint);
  }
}

// Each column with its type and values, then the warnings; or the error.
std::string Read(const std::string& name, const std::string& bytes, const Options& options = {},
                 const Fields& wanted = {}) {
  return Outcome([&] {
    const TableData data = Load(name, bytes, options, wanted);
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < data.columns.size(); ++i) {
      const std::string label =
          wanted.empty() ? data.columns[i].name
                         : wanted[data.feeds[i]].component + '.' + wanted[data.feeds[i]].field;
      parts.push_back(label + ' ' + ShowCells(data.rows.columns[i]));
    }
    for (const std::string& warning : data.warnings) parts.push_back("warning: " + warning);
    return JoinStrings(parts, "; ");
  });
}

std::string Csv(const std::string& bytes, const Options& options = {}, const Fields& wanted = {}) {
  return Read("f.csv", bytes, options, wanted);
}
std::string Json(const std::string& bytes, const Fields& wanted = {}) {
  return Read("f.json", bytes, {}, wanted);
}

std::string Repeat(std::string_view text, int times) {
  std::string out;
  for (int i = 0; i < times; ++i) out += text;
  return out;
}

Fields ShipFields() {
  return {{"Position", "x", Type::float32},
          {"Ship", "code", Type::text},
          {"Ship", "hp", Type::int32},
          {"Position", ""},
          {"Ship", ""},
          {"Frozen", ""}};
}

TEST(CsvReading, OrdinaryVariantsGiveTheCleanResult) {
  for (const char* text : {
           "id,name,x\n1,Zoë,1.5\n2,Bob,1234.25\n",
           "id,name,x\r\n1,Zoë,1.5\r2,Bob,1234.25",
           "\xEF\xBB\xBFid\tname\tx\n1\tZoë\t1.5\n2\tBob\t1234.25\n",
           "id|name|x\n1|Zoë|1.5\n2|Bob|1234.25\n",
           "id;name;x\n1;Zoë;1,5\n2;Bob;1.234,25\n",
           "sep=;\nid;name;x\n1;Zoë;1,5\n2;Bob;1\u00A0234,25\n",
           "id,name,x\n1,Zoë,1.5\n2,Bob,\"1,234.25\"\n",
           "\n id , name , x \n\n1, \"Zoë\" , 1.5\n  \n2,Bob,1234.25\n,,\n",
           "id,name,x,\n1,Zoë,1.5,\n2,Bob,1234.25\n",
           "id,name,x\n1,Zoë,1.5,,\n2,Bob,1234.25,,\n",
           "\"id\",\"name\",\"x\"\n\"1\",\"Zoë\",\"1.5\"\n\"2\",\"Bob\",\"1234.25\"\n",
       }) {
    EXPECT_EQ(Csv(text), "id BIGINT 1 2; name TEXT 'Zoë' 'Bob'; x DOUBLE 1.5 1234.25") << text;
  }
}

TEST(CsvReading, Encodings) {
  EXPECT_EQ(Csv({"\xFF\xFEn\0\n\0\xE9\0\x3D\xD8\x00\xDE", 12}), "n TEXT 'é😀'");
  EXPECT_EQ(Csv({"\0n\0\n\0\xE9", 6}), "n TEXT 'é'");
  EXPECT_THAT(Csv("n\n\x80\xE9\n"), StartsWith("n TEXT '€é'; warning: 'f.csv' was read as Win"));
  EXPECT_EQ(Csv("n\n\xE9\n", {{"encoding", "Latin-1"}}), "n TEXT 'é'");
  EXPECT_THAT(Csv("n\né\né\xE9\n"), HasSubstr("line 3, column 2: this is not valid UTF-8"));
  EXPECT_THAT(Csv({"\xFF\xFEn\0\n\0\x3D\xD8", 8}),
              HasSubstr("line 2, column 1: this is not valid"));
  EXPECT_THAT(Csv("PK\x03\x04..."), HasSubstr("spreadsheet workbook"));
}

TEST(CsvReading, TitlesAreLeftOutWithAWarning) {
  for (const char* title : {"Fleet\n\n", "Fleet,,\n,,\n", "By,Ann\n\n", "Fleet\nMarch\n"}) {
    EXPECT_THAT(Csv(Concat(title, "a,b,c\n1,2,3\n4,5,6\n")),
                StartsWith("a BIGINT 1 4; b BIGINT 2 5; c BIGINT 3 6; warning: 'f.csv' has its "
                           "header on line 3"));
  }
  EXPECT_THAT(Csv("Fleet\na;b\nx;y\n"), HasSubstr("give the option delimiter or skip"));
  EXPECT_EQ(Csv("Fleet\na;b\nx;y\n", {{"skip", 1}}), "a TEXT 'x'; b TEXT 'y'");
}

TEST(CsvReading, Headers) {
  EXPECT_EQ(Csv(",a,A,a_2\n1,2,3,4\n"),
            "column1 BIGINT 1; a BIGINT 2; A_3 BIGINT 3; a_2 BIGINT 4; "
            "warning: 'f.csv' has columns of one name, so 'A' became 'A_3'");
  EXPECT_EQ(Csv("1,5;2\n", {{"header", false}}), "column1 DOUBLE 1.5; column2 BIGINT 2");
  EXPECT_THAT(Csv("1,2\n3,4\n"), HasSubstr("header = false"));
  EXPECT_EQ(Csv("a,b\n"), "a TEXT; b TEXT");
}

TEST(CsvReading, TypesLoseNothing) {
  EXPECT_EQ(Csv("a,b,c,d\n09,TRUE,NA,+4930123456\n1,false,EU,+4930123457\n"),
            "a TEXT '09' '1'; b BOOL true false; c TEXT 'NA' 'EU'; "
            "d TEXT '+4930123456' '+4930123457'");
  EXPECT_EQ(Csv("a\n9007199254740993\n"), "a BIGINT 9007199254740993");
  EXPECT_THAT(Csv("a\n9007199254740993\n0.5\n"),
              StartsWith("a TEXT '9007199254740993' '0.5'; war"));
  EXPECT_THAT(Csv("a\n9223372036854775808\n"), StartsWith("a TEXT '9223372036854775808'; warning"));
  EXPECT_THAT(Csv("a,b,c\n1,x,\"1\"\n\"\",\"\",\"2\"\n,,\"3\"\n"),
              StartsWith("a BIGINT 1 NULL NULL; b TEXT 'x' '' NULL; c TEXT '1' '2' '3'; warning"));
  EXPECT_THAT(Csv("a\n1\nn/a\n"), HasSubstr("give null = 'n/a'"));
  EXPECT_EQ(Csv("a\n1\nn/a\n", {{"null", "n/a"}}), "a BIGINT 1 NULL");
}

TEST(CsvReading, TheLastRowCountsForTheType) {
  const auto read = [](std::string_view usual, std::string_view last) {
    const TableData data =
        Load("f.csv", Concat("i;a\n", Repeat(Concat("1;", usual, '\n'), 5000), "1;", last));
    const Vector column = data.rows.columns[1].view();
    return Concat(to_string(column.type), ' ', to_string(column.ValueAt(0)), ' ',
                  to_string(column.ValueAt(5000)));
  };
  EXPECT_EQ(read("1", "0.5"), "DOUBLE 1 0.5");
  EXPECT_EQ(read("1.50", "x"), "TEXT 1.50 x");
  EXPECT_EQ(read("1", "007"), "TEXT 1 007");
  EXPECT_EQ(read("0.5", "9007199254740993"), "TEXT 0.5 9007199254740993");
  EXPECT_EQ(read("0,5", "1.234"), "DOUBLE 0.5 1234");
  EXPECT_EQ(read("0,5", "0.5"), "TEXT 0,5 0.5");
  EXPECT_EQ(read("", "7"), "BIGINT NULL 7");
  EXPECT_EQ(read("true", "1"), "TEXT true 1");
  EXPECT_EQ(read("1.234", "0,5"), "DOUBLE 1234 0.5");
}

TEST(CsvReading, AmbiguousNumbersAreNotGuessed) {
  const std::string text = "a;b\n1.234;1\n1,234;2\n";
  EXPECT_THAT(Csv(text), testing::AllOf(StartsWith("error: 'f.csv', line 3, column 1: '1,234'"),
                                        HasSubstr("decimal = ','")));
  EXPECT_EQ(Csv(text, {{"decimal", ","}}), "a DOUBLE 1234 1.234; b BIGINT 1 2");
  EXPECT_EQ(Csv(text, {{"decimal", "."}}), "a DOUBLE 1.234 1234; b BIGINT 1 2");
  EXPECT_EQ(Csv("a;b\n1.234;0,5\n"), "a BIGINT 1234; b DOUBLE 0.5");
  EXPECT_THAT(Csv("a;b\n1.234;1\n"), StartsWith("a DOUBLE 1.234; b BIGINT 1; warning"));
  EXPECT_EQ(Csv("a,b\n1.234,192.168.100.200\n").substr(0, 40),
            "a DOUBLE 1.234; b TEXT '192.168.100.200'");
}

TEST(CsvReading, FaultsHaveAPlace) {
  EXPECT_THAT(Csv("a,b\né,\"x\n"), HasSubstr("line 2, column 3: this quote is never closed"));
  EXPECT_THAT(Csv("a,b\r\n1,\"x\"y\r\n"), HasSubstr("line 2, column 3: this cell goes on"));
  EXPECT_THAT(Csv("a,b\n1,2\n3\n"), HasSubstr("line 3, column 1: the row '3' has 1 cell"));
  EXPECT_THAT(Csv("a,b\n1,2\n3,4,5\n"), HasSubstr("line 3, column 5"));
  EXPECT_THAT(Csv(Repeat("a,", 5000)), HasSubstr("at most 4096 cells"));
  EXPECT_THAT(Csv(" \n"), HasSubstr("is empty"));
  EXPECT_EQ(Csv("a\n\"x\n", {{"quote", ""}}), "a TEXT '\"x'");
}

TEST(CsvReading, ColumnsFeedFields) {
  const Fields ship = ShipFields();
  EXPECT_EQ(Csv("position.X, CODE ,hp,frozen\n1,007,12.0,yes\n", {}, ship),
            "Position.x FLOAT 1; Ship.code TEXT '007'; Ship.hp INT 12; Frozen. BOOL true");
  EXPECT_EQ(Csv("1,a,2\n", {{"header", false}}, ship),
            "Position.x FLOAT 1; Ship.code TEXT 'a'; Ship.hp INT 2");
  EXPECT_THAT(Csv("x,cod\n1,2\n", {}, ship), HasSubstr("left out: 'cod' (did you mean code?)"));
  EXPECT_THAT(Csv("x,hp\n1,2\n1,2.5\n", {}, ship),
              HasSubstr("line 3, column 3: '2.5' does not fit Ship.hp"));
  EXPECT_THAT(Csv("hp\n3000000000\n", {}, ship), HasSubstr("does not fit Ship.hp, which is INT"));
  EXPECT_THAT(Csv("x,Position.x\n1,2\n", {}, ship), HasSubstr("both match Position.x"));
  EXPECT_THAT(Csv("p,q\n1,2\n", {}, ship), HasSubstr("no column that matches"));
  EXPECT_THAT(Csv("x\n1\n", {}, {{"A", "x", Type::int32}, {"B", "x", Type::int32}}),
              HasSubstr("several fields: A.x, B.x"));
}

TEST(JsonReading, EveryShapeGivesTheSameRows) {
  for (const char* text : {R"([{"a":1},{"p":{"x":0.5},"a":2,"l":[1, "b"]}])",
                           R"({"rows":[{"a":1},{"p":{"x":0.5},"a":2,"l":[1,"b"]}]})",
                           "{\"a\":1}\r\n\n{\"p\":{\"x\":0.5},\"a\":2,\"l\":[1,\"b\"]}",
                           "{\n\"a\":1\n}\n{\"p\":{\"x\":0.5},\n\"a\":2,\"l\":[1,\"b\"]}"}) {
    EXPECT_EQ(Json(text), R"(a BIGINT 1 2; p_x DOUBLE NULL 0.5; l TEXT NULL '[1,"b"]')") << text;
  }
  EXPECT_EQ(Json(R"({"a":true,"e":{}})"), "a BOOL true; e TEXT '{}'");
}

TEST(JsonReading, TheLastRowCountsForKeysAndTypes) {
  std::string text;
  for (int row = 0; row < 30'000; ++row) text += "{\"a\":1}\n";
  const std::string table = Json(text + R"({"a":1.5,"late":true})");
  EXPECT_THAT(table, StartsWith("a DOUBLE 1 1 "));
  EXPECT_THAT(table, HasSubstr(" 1 1.5; late BOOL NULL "));
  EXPECT_TRUE(table.ends_with(" NULL true"));
}

TEST(JsonReading, NumbersLoseNothing) {
  EXPECT_EQ(Json(R"([{"a":NaN},{"a":"-Infinity"},{"a":1}])"), "a DOUBLE NaN -Infinity 1");
  EXPECT_THAT(Json(R"({"a":123456789012345678901234,"b":18446744073709551615,"c":"1"})"),
              StartsWith("a TEXT '123456789012345678901234'; b TEXT '18446744073709551615'; "
                         "c TEXT '1'; warning: 'f.json' has the column 'c'"));
  EXPECT_THAT(Json(R"([{"a":9007199254740993},{"a":0.5}])"),
              StartsWith("a TEXT '9007199254740993' '0.5'; warning"));
  EXPECT_EQ(Json(R"({"x":7.038531e-26})", ShipFields()), "Position.x FLOAT 7.038531e-26");
}

TEST(JsonReading, FaultsHaveAPlace) {
  EXPECT_THAT(Json("[{\"a\":1},\n]"), HasSubstr("line 2, column 1: expected a JSON value"));
  EXPECT_THAT(Json("{\"a\":1}\n{\"a\":tru}\n"), HasSubstr("line 2, column 6"));
  EXPECT_THAT(Json(R"([{"a":1)"), HasSubstr("found the end of the file"));
  EXPECT_THAT(Json(R"({"a":1,"a":2})"), HasSubstr("column 12: the key 'a' appears twice"));
  EXPECT_THAT(Json("[1]"), HasSubstr("not an object"));
  EXPECT_THAT(Json(Repeat("[", 100'000)), HasSubstr("nested more than 128 deep"));
  EXPECT_THAT(Json("[{\"l\":[{\"k\":\":\"}],\"hp\":1},\n{\"hp\": \"x\"}]", ShipFields()),
              HasSubstr("line 2, column 8: '\"x\"' does not fit Ship.hp"));
}

TEST(JsonReading, AKeyForEachComponent) {
  EXPECT_EQ(Json(R"([{"Position":{"x":1},"Frozen":{}},{"Position":{},"Frozen":false,"code":7},
                     {"Position":null,"Frozen":true,"code":{"a":1}}])",
                 ShipFields()),
            "Position. BOOL true true NULL; Position.x FLOAT 1 NULL NULL; "
            "Frozen. BOOL true false true; Ship.code TEXT NULL '7' '{\"a\":1}'");
}

TEST(FileOptionParsing, MistakesAreNamed) {
  EXPECT_THAT(Csv("a", {{"delimeter", ";"}}), HasSubstr("did you mean delimiter?"));
  EXPECT_THAT(Csv("a", {{"sep", ";"}}), HasSubstr("did you mean delimiter?"));
  EXPECT_THAT(Csv("a", {{"delimiter", ";;"}}), HasSubstr("must be one character"));
  EXPECT_THAT(Csv("a", {{"skip", -1}}), HasSubstr("0 or more"));
  EXPECT_THAT(Csv("a", {{"header", true}, {"HEADER", false}}), HasSubstr("given twice"));
  EXPECT_THAT(Read("f.JSON", "{}", {{"skip", 1}}), HasSubstr("not JSON"));
  EXPECT_THAT(Read("f.dat", "a"), HasSubstr("cannot tell the format"));
  EXPECT_EQ(Read("f.dat", "a\n1", {{"format", "CSV"}}), "a BIGINT 1");
}

Value RandomCell(Type type, std::mt19937_64& random) {
  static constexpr auto kPieces = std::to_array<std::string_view>(
      {"",  "1",   "007", ".5", ",234", "true",   " ",       "\"", "'",
       "=", "-",   ",",   ";",  "|",    "\t",     "\n",      "\r", "é",
       "a", "\\N", "NA",  "#",  "sep=", "\uFEFF", {"\0", 1}, "e3", "1 2"});
  switch (type) {
    case Type::boolean:
      return random() % 2 == 0;
    case Type::int64:
      return static_cast<std::int64_t>(random()) >> random() % 64;
    case Type::float32:
      return std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    case Type::float64: {
      const std::array choices = {std::bit_cast<double>(random()),
                                  -0.0,
                                  3.0,
                                  0.125,
                                  -std::numeric_limits<double>::infinity(),
                                  std::numeric_limits<double>::quiet_NaN()};
      return choices[random() % choices.size()];
    }
    case Type::entity:
      return Entity(random() % 100, random() % 3);
    default: {
      std::string text;
      for (auto count = 1 + random() % 3; count > 0; --count)
        text += kPieces[random() % kPieces.size()];
      return text;
    }
  }
}

struct RandomTable {
  explicit RandomTable(std::mt19937_64& random) {
    constexpr std::array kTypes = {Type::text,    Type::text,    Type::boolean, Type::int64,
                                   Type::float32, Type::float64, Type::entity};
    rows.size = 1 + random() % 5;
    for (auto count = 1 + random() % 4; count > 0; --count) {
      const Type type = kTypes[random() % kTypes.size()];
      columns.push_back({Concat(RandomCell(Type::text, random).text(), 'c', count), type});
      fields.push_back({"C", columns.back().name, type});
      ColumnBuffer& column = rows.columns.emplace_back(type);
      while (column.size() < rows.size)
        column.Append(random() % 3 == 0 ? Value() : RandomCell(type, random));
    }
  }

  std::vector<Column> columns;
  Fields fields;
  Rows rows;
};

bool TypeCanBeInferred(const ColumnBuffer& column) {
  if (column.type() == Type::float32 || column.type() == Type::entity) return false;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (!column.view().is_null(row)) return true;
  }
  return false;
}

TEST(FileRoundTrip, ExportsReadBackExactly) {
  const std::vector<std::pair<std::string, Options>> kinds = {
      {"f.csv", {}},
      {"f.tsv", {}},
      {"f.txt", {}},
      {"f.json", {}},
      {"f.jsonl", {}},
      {"f.csv", {{"decimal", ","}}},
      {"f.csv", {{"null", "NA"}, {"escape_formulas", false}}}};
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 1500; ++trial) {
    const RandomTable table(random);
    const auto& [name, options] = kinds[trial % kinds.size()];
    const std::string bytes = WriteTableBytes(ParseFileOptions(name, options, FileUse::kWrite),
                                              table.columns, table.rows);
    SCOPED_TRACE(Concat(name, ":\n", bytes));
    const TableData typed = Load(name, bytes, options, table.fields);
    const TableData inferred = Load(name, bytes, options);
    ASSERT_EQ(typed.columns.size(), table.columns.size());
    ASSERT_EQ(inferred.columns.size(), table.columns.size());
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const ColumnBuffer& original = table.rows.columns[i];
      ASSERT_EQ(inferred.columns[i].name, table.columns[i].name);
      ASSERT_EQ(ShowCells(typed.rows.columns[i]), ShowCells(original));
      if (!TypeCanBeInferred(original)) continue;
      ASSERT_EQ(ShowCells(inferred.rows.columns[i]), ShowCells(original));
    }
  }
}

TEST(FileRoundTrip, DamagedExportsGiveWholeRowsOrNameTheFile) {
  std::mt19937_64 random(11);
  for (int trial = 0; trial < 2000; ++trial) {
    const RandomTable table(random);
    const std::string name = std::array{"f.csv", "f.json", "f.jsonl"}[trial % 3];
    std::string bytes =
        WriteTableBytes(ParseFileOptions(name, {}, FileUse::kWrite), table.columns, table.rows);
    bytes[random() % bytes.size()] = bytes[random() % bytes.size()];
    bytes.erase(random() % bytes.size(), random() % 4);
    try {
      const TableData data = Load(name, bytes, {}, trial % 2 == 0 ? table.fields : Fields());
      for (const ColumnBuffer& column : data.rows.columns) ASSERT_EQ(column.size(), data.rows.size);
    } catch (const Failure& failure) {
      ASSERT_THAT(failure.message, HasSubstr(name));
    }
  }
}

std::string Compressed(const std::string& name, const std::string& text) {
  std::string bytes;
  Compress(
      ParseFileOptions(name, {}, FileUse::kWrite).compression,
      [&](std::string_view piece) { bytes += piece; }, [&](ByteSink sink) { sink(text); });
  return bytes;
}

TEST(CompressedFiles, MembersAddUpAndDamageIsRefused) {
  for (const std::string name : {"f.csv.gz", "f.csv.zst"}) {
    const std::string bytes = Compressed(name, "a\n1\n");
    EXPECT_NE(CompressionOf(bytes), Compression::kNone);
    EXPECT_EQ(Read(name, bytes + Compressed(name, "2\n") + '\0'), "a BIGINT 1 2");
    EXPECT_EQ(Read(name, "a\n1\n"), "a BIGINT 1");
    EXPECT_THAT(Read(name, bytes + "junk junk"), HasSubstr("cannot be unpacked"));
    EXPECT_THAT(Read(name, Compressed(name, bytes)), HasSubstr("compressed twice"));
    for (std::size_t size = 4; size < bytes.size(); ++size) {
      EXPECT_THAT(Read(name, bytes.substr(0, size)), HasSubstr("cut short"));
    }
    std::string flipped = bytes;
    flipped.back() ^= 1;
    EXPECT_THAT(Read(name, flipped), HasSubstr("cannot be unpacked"));

    Interrupt interrupt;
    const InterruptScope scope(&interrupt);
    interrupt.Cancel();
    Reservation memory;
    EXPECT_THROW(Decompress(name, bytes, memory), Failure);
  }
}

TEST(FileWriting, FormulasAreEscapedUnlessTurnedOff) {
  const std::vector<Column> columns = {{"=h", Type::text}, {"n", Type::int64}};
  Rows rows(std::array{Type::text, Type::int64});
  rows.AppendRow(std::array<Value, 2>{"@SUM(A1)", std::int64_t{-1}});
  EXPECT_EQ(WriteTableBytes({}, columns, rows), "'=h,n\n'@SUM(A1),-1\n");
  EXPECT_EQ(WriteTableBytes({.escape_formulas = false}, columns, rows), "=h,n\n@SUM(A1),-1\n");
}

TEST(CsvReading, ReportsProgressAndCanBeCancelled) {
  Interrupt interrupt;
  const InterruptScope scope(&interrupt);
  std::size_t last = 0;
  const std::string bytes = "a\n" + Repeat("1\n", 20'000);
  EXPECT_THROW(ReadTableBytes("f", bytes, {}, {},
                              [&](std::size_t done, std::size_t /*total*/) {
                                last = done;
                                interrupt.Cancel();
                              }),
               Failure);
  EXPECT_GT(last, 0);
  EXPECT_LT(last, bytes.size());
}

class FilesOnDisk : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string folder_ = testing::TempDir() + "entable-io-XXXXXX";
};

TEST_F(FilesOnDisk, OnlyRegularFilesAreUsed) {
  ASSERT_EQ(::mkfifo((folder_ + "/pipe").c_str(), 0600), 0);
  for (const auto& [path, reason] :
       std::vector<std::pair<std::string, std::string>>{{folder_, "a directory"},
                                                        {folder_ + "/pipe", "a pipe"},
                                                        {folder_ + "/no/f", "No such file"},
                                                        {folder_ + '\0', "NUL"},
                                                        {"", "empty"}}) {
    const std::string& name = path;
    EXPECT_THAT(Outcome([&] { return ReadWholeFile(name); }), HasSubstr(reason));
    EXPECT_THAT(Outcome([&] {
                  AtomicFile(name).Commit();
                  return std::string();
                }),
                HasSubstr(reason));
  }
}

TEST_F(FilesOnDisk, AFileIsReplacedWhollyOrNotAtAll) {
  const std::string path = folder_ + "/f.csv";
  const std::string link = folder_ + "/link.csv";
  const auto write_header = [](const std::string& to, const std::string& name) {
    WriteTableFile(to, {}, std::array{Column{name, Type::text}}, Rows(std::array{Type::text}));
  };
  write_header(path, "old");
  std::filesystem::permissions(path, std::filesystem::perms{0600});
  AtomicFile(path).Write("abandoned");
  EXPECT_EQ(ReadWholeFile(path), "old\n");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_), {}), 1);

  std::filesystem::create_symlink("f.csv", link);
  write_header(link, "new");
  EXPECT_EQ(ReadWholeFile(path), "new\n");
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms{0600});
}

TEST_F(FilesOnDisk, AReplacedFileKeepsItsOwner) {
  const std::string path = folder_ + "/f";
  AtomicFile(path).Commit();
  if (::chown(path.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "only root may give a file away";
  AtomicFile(path).Commit();
  struct stat status{};
  ASSERT_EQ(::stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_uid, 1234U);
  EXPECT_EQ(status.st_gid, 5678U);
}

TEST(OutsideFiles, FormsThatPeopleBring) {
  const std::string folder = ENTABLE_SHARED_DATA "/cases/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  for (const auto& [name, expected] : std::vector<std::pair<std::string, std::string>>{
           {"comma_list.csv", "targets TEXT '7' '3,10' '3,1'"},
           {"quoted_numbers.csv", "Damage DOUBLE 100 20 9"},
           {"edges_space.txt", "0 BIGINT 1 2; 1 BIGINT 2 0; warning"},
           {"aligned.txt", "1.5 DOUBLE 10; 2.5 DOUBLE 20; warning"},
           {"behaviorspace.csv", "food BIGINT 50 48 50; warning"},
           {"row_names.tsv", "column1 TEXT 'u1' 'u2'; kind TEXT 'orc' 'elf'; hp BIGINT 10 20"},
           {"one_column.csv", "tags TEXT 'red|blue' 'green|pink'"},
           {"small.csv.gz", "a BIGINT 1; b BIGINT 2"},
           {"points.geojson", "properties_n BIGINT 1"},
           {"level.json", "give path = 'layers' or 'layers.objects' or 'tilesets'"},
           {"keyed.json", "x DOUBLE 1.5 2.5; y BIGINT 3 4"},
           {"flatten_clash.json", "pos_x_2 BIGINT 1; pos_x BIGINT 2; warning"}}) {
    EXPECT_THAT(Read(name, ReadWholeFile(folder + name)), HasSubstr(expected));
  }
}

TEST(OutsideFiles, CsvSpectrumReadsAsItsJson) {
  const std::filesystem::path folder = ENTABLE_SHARED_DATA "/csv-spectrum";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  int compared = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".csv") continue;
    std::string bytes = ReadWholeFile(path);
    if (path.stem().string().ends_with("_crlf")) {  // Git may have changed its line ends
      bytes = absl::StrReplaceAll(bytes, {{"\r\n", "\r\n"}, {"\n", "\r\n"}});
    }
    const std::string csv = Csv(bytes, {{"all_text", true}});
    EXPECT_EQ(csv,
              Read("f.json", ReadWholeFile(path.replace_extension(".json")), {{"all_text", true}}))
        << path;
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

TEST(OutsideFiles, OurAirportsNeedsNoOptions) {
  const std::string folder = ENTABLE_SHARED_DATA "/ourairports/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  const TableData navaids = ReadTableFile(folder + "navaids.csv", {});
  const TableData regions = ReadTableFile(folder + "regions.csv", {});
  const TableData countries = ReadTableFile(folder + "countries.csv", {});
  EXPECT_EQ(navaids.rows.size, 11'008);
  EXPECT_EQ(regions.rows.size, 3'987);
  EXPECT_EQ(countries.rows.size, 249);
  const Vector dme_latitude = navaids.rows.columns[12].view();
  EXPECT_EQ(dme_latitude.type, Type::float64);
  EXPECT_EQ(std::count(dme_latitude.nulls, dme_latitude.nulls + navaids.rows.size, 1), 10'783);
  EXPECT_EQ(regions.rows.columns[2].view().ValueAt(0), Value("02"));
  EXPECT_THAT(ShowCells(countries.rows.columns[1]), HasSubstr("'NA'"));
  EXPECT_EQ(navaids.warnings.size() + regions.warnings.size() + countries.warnings.size(), 0);
}

}  // namespace
}  // namespace entable::internal::io_test
