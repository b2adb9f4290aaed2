// A Store with a call for each kind of write, which is a transaction of its own.
#ifndef ENTABLE_TESTS_SUPPORT_TEST_STORE_H_
#define ENTABLE_TESTS_SUPPORT_TEST_STORE_H_

#include <span>
#include <vector>

#include "storage/write/integrity.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

struct FieldWrite {
  FieldId field;
  Vector values;
  bool only_if_added = false;
};

class TestStore : public Store {
 public:
  using Components = std::span<const ComponentId>;
  using Writes = std::span<const FieldWrite>;
  using Store::Store;

  void Spawn(Components components, Writes writes, std::span<Entity> ids) {
    Insert({.add = {components.begin(), components.end()}}, writes, ids);
  }
  void InsertLinks(ComponentId relation, Writes writes, std::span<Entity> ids) {
    Insert({.table = relation}, writes, ids);
  }
  void Change(std::span<const Entity> ids, Components add, Components remove, Writes writes) {
    RequireDistinctLiving(state().directory(), ids);
    Update({.add = {add.begin(), add.end()}, .remove = {remove.begin(), remove.end()}}, writes,
           ids);
  }
  void ChangeRows(ComponentId table, std::span<const Entity> ids, Writes writes) {
    Update({.table = table}, writes, ids);
  }
  std::size_t Destroy(std::span<const Entity> ids) {
    return Write([&](WriteTransaction& transaction) { return transaction.Destroy(ids); });
  }
  std::size_t DeleteLinks(ComponentId relation, std::span<const Entity> ids) {
    return Write(
        [&](WriteTransaction& transaction) { return transaction.DeleteLinks(relation, ids); });
  }

  // While this is set, the calls above are its steps instead.
  WriteTransaction* outer = nullptr;

 private:
  template <typename Step>
  std::size_t Write(const Step& step) {
    if (outer != nullptr) return step(*outer);
    WriteTransaction transaction(*this);
    const std::size_t count = step(transaction);
    transaction.Commit();
    return count;
  }

  static std::vector<Vector> TakeWrites(ChangePlan::Spec& spec, Writes writes) {
    std::vector<Vector> values;
    for (const FieldWrite& write : writes) {
      spec.fields.push_back({write.field, write.only_if_added});
      values.push_back(write.values);
    }
    return values;
  }
  void Insert(ChangePlan::Spec spec, Writes writes, std::span<Entity> ids) {
    spec.kind = ChangePlan::Kind::kInsert;
    const std::vector<Vector> values = TakeWrites(spec, writes);
    ChangePlan plan(state(), spec);
    Write([&](WriteTransaction& transaction) {
      transaction.Insert(plan, values, ids);
      return ids.size();
    });
  }
  void Update(ChangePlan::Spec spec, Writes writes, std::span<const Entity> ids) {
    const std::vector<Vector> values = TakeWrites(spec, writes);
    ChangePlan plan(state(), spec);
    Write([&](WriteTransaction& transaction) {
      transaction.Update(plan, ids, values);
      return ids.size();
    });
  }
};

}  // namespace entable::internal

#endif  // ENTABLE_TESTS_SUPPORT_TEST_STORE_H_
