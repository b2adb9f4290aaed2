// The result of a plan of Filters and Projects, kept by the key of each input row, so that some
// keys can be computed again by themselves.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_KEPT_RESULT_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_KEPT_RESULT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/runner.h"
#include "storage/page/stored_text.h"

namespace entable::internal {

class Session;

class KeptResult {
 public:
  // `leaf` is the lowest node of the query, which it replaces by the `inputs`.
  KeptResult(Session& session, StatementPlan plan, Plan& leaf, std::vector<ColumnId> inputs);

  // Those inputs, and then an ENTITY whose slot is the row's key.
  Rows& input() { return *input_; }
  // Runs the plan on the input. `keys` are distinct, and a key that has no input row has gone.
  // Gives the rows that the keys had and have, without columns of keys. Nothing changes until
  // Commit.
  void Prepare(Session& session, std::span<const Value> parameters,
               std::span<const std::uint32_t> keys);
  Rows& before() { return before_; }
  Rows& after() { return after_; }
  void Commit() noexcept;

  Rows All() const;

 private:
  Rows EmptyRows() const;
  void Read(std::span<const std::uint32_t> places, Rows& rows) const;

  std::shared_ptr<Rows> input_ = std::make_shared<Rows>();
  StatementPlan plan_;
  std::optional<Runner> runner_;

  // The rows, at places of which some are free.
  std::vector<PagedArray> columns_;
  Array<std::uint32_t> place_of_key_;
  Array<std::uint32_t> free_places_;
  std::uint32_t place_count_ = 0;
  LayoutEpoch layout_;
  WriteStamp stamp_ = {layout_.open_version(), 0, &layout_};

  // What is prepared.
  std::span<const std::uint32_t> keys_;
  Rows before_;
  Rows after_;
  ColumnBuffer new_keys_{Type::entity};
  Array<std::uint32_t> old_places_;
  Array<std::uint32_t> new_places_;
  std::vector<StoredTexts> texts_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_KEPT_RESULT_H_
