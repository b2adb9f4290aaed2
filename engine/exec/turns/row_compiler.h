// Turns a plan that PlanByRow has made into objects that pass single rows.
//
// Each column has a register. A source fills its own registers and calls its sink, so a row is
// never copied, and a join is two loops. Consumers are compiled before their inputs, which so know
// which columns are wanted. The State must stay as it is while a source runs.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_ROW_COMPILER_H_
#define ENTABLE_ENGINE_EXEC_TURNS_ROW_COMPILER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/interrupt.h"
#include "common/limits.h"
#include "engine/exec/execution.h"
#include "engine/exec/turns/scalar.h"
#include "planner/column_set.h"
#include "planner/walk.h"

namespace entable::internal {

class RowScan;
class ScanTerms;

// What all the statements of a procedure share.
struct RowContext {
  // For each row that a source gives.
  void NextRow() {
    if (++row % kBatchRows == 0) CheckInterrupt();
  }

  const State* state = nullptr;
  // The statement's, and then the variables. They never move.
  std::vector<Scalar> parameters;
  std::uint64_t next_draw = 0;
  std::uint64_t row = 1;
  // Holds texts until the next statement.
  TextArena arena;
  Profile* profile = nullptr;
  program::Routines* routines = nullptr;
  LoopOptions loops;
};

class RowPart {
 public:
  virtual ~RowPart() = default;
};

class RowNode : public RowPart {
 public:
  // A text is good until the next call.
  virtual Scalar Evaluate() = 0;
};

// An expression. One that is only a register or a constant costs no call.
struct Operand {
  Scalar operator()() const { return node != nullptr ? node->Evaluate() : *value; }
  explicit operator bool() const { return node != nullptr || value != nullptr; }

  RowNode* node = nullptr;
  const Scalar* value = nullptr;
};

// Both give false once no more rows are wanted.
class RowSink {
 public:
  virtual bool Push() = 0;
  // For a sink that reads no register, in the place of so many calls of Push.
  virtual bool PushMany(std::size_t rows) {
    for (; rows > 0; --rows) {
      if (!Push()) return false;
    }
    return true;
  }

 protected:
  ~RowSink() = default;
};
class RowSource : public RowPart {
 public:
  virtual bool Run() = 0;
};

// A whole query or subquery.
struct RowQuery final : RowPart {
  explicit RowQuery(RowContext& context) : context(context) {}

  void Run() {
    context.NextRow();
    ++run;
    if (source != nullptr) {
      source->Run();
    } else {
      first->Push();
    }
  }

  RowContext& context;
  std::uint64_t run = 1;
  // For a query without FROM, the sink that takes its one row.
  RowSource* source = nullptr;
  RowSink* first = nullptr;
};

// How many more rows a Sort needs, for a scan that gives the nearest first.
struct RowDemand {
  std::size_t wanted = 0;
  std::size_t held = 0;
};

class RowCompiler {
 public:
  RowCompiler(const StatementPlan& plan, RowContext& context);

  RowContext& context() const { return context_; }
  const State& state() const { return *context_.state; }
  Type TypeOf(ColumnId column) const { return plan_.TypeOf(column); }
  std::span<RowScan* const> scans() const { return scans_; }

  // Calls `consume` to compile what `sink` evaluates for each row of `plan`, and then compiles
  // that. `exprs` are those that it will ask for.
  RowQuery* CompileQuery(const Plan& plan, std::span<const ExprPtr> exprs, RowSink& sink,
                         absl::FunctionRef<void()> consume);
  // In row_operators.cc. `demand` is that of the Limit or the Sort above, through Projects.
  RowSource* Compile(const Plan& plan, RowSink& sink, RowDemand* demand = nullptr);
  Operand Compile(const Expr& expr);
  Operand Compile(const ExprPtr& expr) { return expr != nullptr ? Compile(*expr) : Operand(); }
  std::vector<Operand> CompileAll(std::span<const ExprPtr> exprs);
  // Calls `compile`, whose expressions are for the rows of `input`. A search that gives those rows
  // may then compute some of their terms.
  void CompileOver(const Plan& input, absl::FunctionRef<void()> compile);
  // nullptr if it has none.
  ScanTerms* TermsOf(const Plan& scan) const;
  // For an expression that is evaluated outside the run of its query.
  Operand CompileAlone(const ExprPtr& expr);

  const Scalar* Read(ColumnId column) {
    is_read_[ToIndex(column)] = true;
    return &registers_[ToIndex(column)];
  }
  bool IsRead(ColumnId column) const { return is_read_[ToIndex(column)]; }
  Scalar* RegisterOf(ColumnId column) { return &registers_[ToIndex(column)]; }
  // Those that `plan` gives and something reads.
  std::vector<ColumnId> ReadFrom(const Plan& plan) const;

  template <typename Part, typename... Args>
  Part* New(Args&&... args) {
    auto part = std::make_unique<Part>(std::forward<Args>(args)...);
    return static_cast<Part*>(parts_.emplace_back(std::move(part)).get());
  }

 private:
  // A query or a subquery.
  struct Query {
    ColumnSet columns;
    bool has_loop = false;
    const std::uint64_t* run = nullptr;
  };
  // The search whose rows the expressions being compiled are for, and the columns that come after
  // it.
  struct Feed {
    ScanTerms* terms = nullptr;
    ColumnSet later = {};
  };
  struct Term {
    std::size_t uses = 0;
    Operand remembered = {};
  };
  using Terms = std::unordered_map<const Expr*, Term, std::size_t (*)(const Expr*),
                                   bool (*)(const Expr*, const Expr*)>;

  static Terms NoTerms();
  bool MayRemember(const Expr& expr) const;
  void CountUses(const Expr& expr);
  void CountUses(const Plan& plan);
  // For a Filter or a Project: what its input is to push to.
  RowSink& CompileStage(const Plan& plan, RowSink& sink);
  Operand CompileNode(const Expr& expr);

  const StatementPlan& plan_;
  RowContext& context_;
  std::vector<Scalar> registers_;
  std::vector<bool> is_read_;
  std::vector<std::unique_ptr<RowPart>> parts_;
  std::vector<RowScan*> scans_;
  Query query_;
  Terms terms_ = NoTerms();  // of query_
  std::vector<ColumnId> lets_;
  std::unordered_map<const Plan*, ScanTerms*> scan_terms_;
  Feed feed_;
};

// row_calls.cc
Operand CompileCall(RowCompiler& compiler, const Expr& call);
// row_subqueries.cc
RowNode* CompileSubquery(RowCompiler& compiler, const Expr& expr);
// row_aggregate.cc
RowSource* CompileAggregate(RowCompiler& compiler, const Plan& plan, RowSink& sink);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_ROW_COMPILER_H_
