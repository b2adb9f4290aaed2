// A SQL peer, as database_workloads.cc drives it.
#ifndef ENTABLE_BENCH_DATABASE_H_
#define ENTABLE_BENCH_DATABASE_H_

#include <cstdint>
#include <memory>
#include <string>

namespace entable::bench {

// Errors are thrown as std::runtime_error.
class PeerStatement {
 public:
  virtual ~PeerStatement() = default;
  // Parameters count from 1.
  virtual void Bind(int parameter, std::int64_t value) = 0;
  // Produces every row.
  virtual void Run() = 0;
  // Of the first column of the last run.
  virtual double digest() = 0;
  virtual std::int64_t changed() = 0;
};

class Database {
 public:
  virtual ~Database() = default;
  // The statement keeps the database open.
  virtual std::unique_ptr<PeerStatement> Prepare(const std::string& sql) = 0;
  // A FROM item with a column `i` that counts from 0.
  virtual std::string Range(std::int64_t count) const = 0;
  // How to declare the entity's number, for scans or for reading single rows.
  virtual std::string IdType(bool indexed) const = 0;
  // Whether it has COPY ... FROM.
  virtual bool ReadsCsv() const = 0;
};

// In memory, on one thread. Each peer's program defines it.
std::shared_ptr<Database> OpenDatabase();

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_DATABASE_H_
