// DuckDB in memory, on one thread.
#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "bench/database.h"
#include "bench/harness.h"

// conda-forge's library comes without its header. Handles are opaque, and 0 is success.
extern "C" {
struct DuckResult {
  std::array<void*, 6> words;
};
int duckdb_open(const char* path, void** database);
void duckdb_close(void** database);
int duckdb_connect(void* database, void** connection);
void duckdb_disconnect(void** connection);
int duckdb_prepare(void* connection, const char* sql, void** statement);
const char* duckdb_prepare_error(void* statement);
void duckdb_destroy_prepare(void** statement);
int duckdb_bind_int64(void* statement, std::uint64_t index, std::int64_t value);
int duckdb_execute_prepared(void* statement, DuckResult* result);
const char* duckdb_result_error(DuckResult* result);
std::uint64_t duckdb_row_count(DuckResult* result);
double duckdb_value_double(DuckResult* result, std::uint64_t column, std::uint64_t row);
void duckdb_destroy_result(DuckResult* result);
}

namespace entable::bench {
namespace {

struct Connection {
  Connection() {
    if (duckdb_open(nullptr, &database) != 0 || duckdb_connect(database, &handle) != 0) {
      throw std::runtime_error("DuckDB did not start");
    }
  }
  Connection(const Connection&) = delete;
  ~Connection() {
    duckdb_disconnect(&handle);
    duckdb_close(&database);
  }

  void* database = nullptr;
  void* handle = nullptr;
};

class DuckStatement final : public PeerStatement {
 public:
  DuckStatement(std::shared_ptr<Connection> connection, const std::string& sql)
      : connection_(std::move(connection)) {
    if (duckdb_prepare(connection_->handle, sql.c_str(), &statement_) != 0) {
      throw std::runtime_error(duckdb_prepare_error(statement_));
    }
  }
  ~DuckStatement() override {
    duckdb_destroy_result(&result_);
    duckdb_destroy_prepare(&statement_);
  }

  void Bind(int parameter, std::int64_t value) override {
    duckdb_bind_int64(statement_, parameter, value);
  }

  void Run() override {
    duckdb_destroy_result(&result_);
    if (duckdb_execute_prepared(statement_, &result_) != 0)
      throw std::runtime_error(duckdb_result_error(&result_));
  }

  double digest() override {
    Digest digest;
    const std::uint64_t rows = duckdb_row_count(&result_);
    for (std::uint64_t row = 0; row < rows; ++row)
      digest.Add(duckdb_value_double(&result_, 0, row));
    return digest.value();
  }

  // A write returns its count as its one row.
  std::int64_t changed() override { return static_cast<std::int64_t>(digest()); }

 private:
  std::shared_ptr<Connection> connection_;
  void* statement_ = nullptr;
  DuckResult result_{};
};

class DuckDatabase final : public Database {
 public:
  DuckDatabase() { DuckStatement(connection_, "SET threads = 1").Run(); }

  std::unique_ptr<PeerStatement> Prepare(const std::string& sql) override {
    return std::make_unique<DuckStatement>(connection_, sql);
  }

  std::string Range(std::int64_t count) const override {
    return "range(" + std::to_string(count) + ") AS numbers(i)";
  }

  // An index would slow every write, and no scan uses it.
  std::string IdType(bool indexed) const override {
    return indexed ? "INTEGER PRIMARY KEY" : "INTEGER";
  }

  bool ReadsCsv() const override { return true; }

 private:
  std::shared_ptr<Connection> connection_ = std::make_shared<Connection>();
};

}  // namespace

std::shared_ptr<Database> OpenDatabase() { return std::make_shared<DuckDatabase>(); }

}  // namespace entable::bench
