// SQLite in memory, without a journal or locks.
#include <sqlite3.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "bench/database.h"
#include "bench/harness.h"

namespace entable::bench {
namespace {

using Connection = std::shared_ptr<sqlite3>;

class SqliteStatement final : public PeerStatement {
 public:
  SqliteStatement(Connection connection, const std::string& sql)
      : connection_(std::move(connection)) {
    Expect(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement_, nullptr), SQLITE_OK);
  }
  ~SqliteStatement() override { sqlite3_finalize(statement_); }

  void Bind(int parameter, std::int64_t value) override {
    sqlite3_bind_int64(statement_, parameter, value);
  }

  void Run() override {
    digest_ = {};
    int status = 0;
    while ((status = sqlite3_step(statement_)) == SQLITE_ROW)
      digest_.Add(sqlite3_column_double(statement_, 0));
    Expect(status, SQLITE_DONE);
    changed_ = sqlite3_changes64(connection_.get());
    sqlite3_reset(statement_);
  }

  double digest() override { return digest_.value(); }
  std::int64_t changed() override { return changed_; }

 private:
  void Expect(int status, int expected) const {
    if (status != expected) throw std::runtime_error(sqlite3_errmsg(connection_.get()));
  }

  Connection connection_;
  sqlite3_stmt* statement_ = nullptr;
  Digest digest_;
  std::int64_t changed_ = 0;
};

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase() {
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3* connection = nullptr;
    const int status = sqlite3_open(":memory:", &connection);
    connection_ = Connection(connection, sqlite3_close);
    if (status != SQLITE_OK) throw std::runtime_error(sqlite3_errstr(status));
    for (const std::string setting : {"journal_mode = OFF", "locking_mode = EXCLUSIVE",
                                      "temp_store = MEMORY", "cache_size = -4000000"}) {
      SqliteStatement(connection_, "PRAGMA " + setting).Run();
    }
  }

  std::unique_ptr<PeerStatement> Prepare(const std::string& sql) override {
    return std::make_unique<SqliteStatement>(connection_, sql);
  }

  // A recursive query is slow for each row, so it makes only the two factors of a product.
  std::string Range(std::int64_t count) const override {
    const std::string blocks = std::to_string((count + 999) / 1000);
    return "(WITH RECURSIVE high(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM high LIMIT " + blocks +
           "), low(n) AS MATERIALIZED (SELECT 0 UNION ALL SELECT n + 1 FROM low LIMIT 1000)"
           " SELECT high.n * 1000 + low.n AS i FROM high CROSS JOIN low WHERE i < " +
           std::to_string(count) + ")";
  }

  // The key is then the row id, which costs nothing.
  std::string IdType(bool /*indexed*/) const override { return "INTEGER PRIMARY KEY"; }

  bool ReadsCsv() const override { return false; }

 private:
  Connection connection_;
};

}  // namespace

std::shared_ptr<Database> OpenDatabase() { return std::make_shared<SqliteDatabase>(); }

}  // namespace entable::bench
