#include "tests/support/sqlite.h"

#include <sqlite3.h>

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace entable::test {
namespace {

Value InSqliteTerms(const Value& value) {
  if (value.type() == Type::boolean) return value.as<bool>() ? 1 : 0;
  if (value.type() == Type::float64 && value.as<double>() == 0) return 0;
  return value;
}

Value ReadSqliteCell(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return static_cast<std::int64_t>(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
      return InSqliteTerms(sqlite3_column_double(statement, column));
    default:
      return reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
  }
}

bool AppendSqliteRows(sqlite3_stmt* statement, Lines& rows) {
  int status = sqlite3_step(statement);
  for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
    std::vector<Value> cells(sqlite3_column_count(statement));
    for (int i = 0; Value & cell : cells) cell = ReadSqliteCell(statement, i++);
    rows.push_back(FormatRow(cells));
  }
  return status == SQLITE_DONE;
}

}  // namespace

Sqlite::Sqlite() : database_(nullptr, sqlite3_close) {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  database_.reset(database);
  Run("PRAGMA case_sensitive_like = ON; PRAGMA temp_store = MEMORY");
}

Lines Sqlite::Run(std::string_view sql) {
  Lines rows;
  const std::string text(sql);
  for (const char* rest = text.c_str(); *rest != '\0';) {
    sqlite3_stmt* statement = nullptr;
    const int status = sqlite3_prepare_v2(database_.get(), rest, -1, &statement, &rest);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
    if (status != SQLITE_OK || (statement != nullptr && !AppendSqliteRows(statement, rows))) {
      throw std::runtime_error(Cat({"SQLite: ", sqlite3_errmsg(database_.get()), " in ", sql}));
    }
  }
  return rows;
}

Lines FormatAsSqlite(const QueryResult& result) {
  Lines lines;
  std::vector<Value> cells(result.columns().size());
  for (std::size_t row = 0; row < result.row_count(); ++row) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = InSqliteTerms(result.at(row, i));
    lines.push_back(FormatRow(cells));
  }
  return lines;
}

}  // namespace entable::test
