// The choice between statements, and the short ones: transactions, settings, time, files, EXPLAIN.
#include <variant>

#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::Option;
using ast::Statement;
using ast::Transaction;
using ast::TransactionAction;

constexpr auto kAsStatement = Into(&Statement::node);

// ---- Transactions, settings and time ----

constexpr auto Meaning(TransactionAction action) { return Put(&Transaction::action, action); }

constexpr auto kTransactionWord = -("TRANSACTION"_t | "WORK"_t);
constexpr auto kSavepointName = kName[Into(&Transaction::savepoint)];
constexpr auto kOldSavepoint = ("SAVEPOINT"_t >> kSavepointName) | kSavepointName;
constexpr auto kTransaction = Build<Transaction>(
    ("BEGIN"_t > kTransactionWord) | ("START"_t > "TRANSACTION"_t) |
    (("COMMIT"_t | "END"_t)[Meaning(TransactionAction::kCommit)] > kTransactionWord) |
    ("ROLLBACK"_t[Meaning(TransactionAction::kRollback)] > kTransactionWord >
     -("TO"_t[Meaning(TransactionAction::kRollbackTo)] > kOldSavepoint)) |
    ("SAVEPOINT"_t[Meaning(TransactionAction::kSavepoint)] > kSavepointName) |
    ("RELEASE"_t[Meaning(TransactionAction::kRelease)] > kOldSavepoint));

constexpr auto kOptionValue = Rule(ReadOptionValue)[Into(&Option::value)];
constexpr auto kSetting =
    Build<Option>(kName[Into(&Option::name)] > ("="_t | "TO"_t) >
                  (kOptionValue | Rule(ReadValueOrDefault)[Into(&Option::value)]));
constexpr auto kSet = Build<ast::Set>("SET"_t > kSetting[Into(&ast::Set::setting)]);

constexpr auto kTickCount = kExpression[Into(&ast::Tick::count)];
constexpr auto kTick = Build<ast::Tick>(
    "TICK"_t >
    (("UNTIL"_t > kExpression[Into(&ast::Tick::until)] > -("LIMIT"_t > kTickCount)) | -kTickCount));
constexpr auto kRun = Build<ast::Run>("RUN"_t > kName[Into(&ast::Run::system)]);
constexpr auto kSnapshot = Build<ast::Snapshot>("SNAPSHOT"_t > kName[Into(&ast::Snapshot::name)]);
constexpr auto kRestore =
    Build<ast::Restore>("RESTORE"_t > (("TICK"_t >> kExpression[Into(&ast::Restore::tick)]) |
                                       ("SNAPSHOT"_t >> kName[Into(&ast::Restore::snapshot)]) |
                                       kName[Into(&ast::Restore::snapshot)]));

// ---- Files ----

bool ReadFilePath(Cursor& in, const ast::Expr*& path) {
  if (in.Peek() != kStringToken && in.Peek() != kParameterToken) return in.Miss(kStringToken);
  return ReadLiteral(in, path);
}

template <typename Node>
constexpr auto kFilePath = Rule(ReadFilePath)[Into(&Node::path)];

// Any word will do for the name, since NULL is one. Alone it means TRUE.
bool ReadCopyOptionName(Cursor& in, Option& option) {
  if (!IsWord(in.Peek())) return in.Miss(kWordToken);
  option.name = in.TakeName();
  option.value = in.NewLeaf(ast::BoolLiteral{true}, option.name.span);
  return true;
}

bool ReadCopyOptions(Cursor& in, ast::List<Option>& options) {
  static constexpr auto kOption =
      Build<Option>(Part(ReadCopyOptionName) >> (("="_t > kOptionValue) | -kOptionValue));
  static constexpr auto kGrammar = -"WITH"_t >> Parenthesized(kOption[kCollect] % ","_t);
  return Match(in, kGrammar, options);
}

// What COPY names before it says which way the rows go.
struct CopySubject {
  ast::Pattern pattern;
  ast::List<ast::FieldName> fields;
};

const ast::Query* SelectFromCopySubject(Cursor& in, const CopySubject& subject) {
  const Span span = subject.pattern.span;
  ast::Select select;
  for (const ast::FieldName& name : subject.fields) {
    ast::ColumnRef column;
    if (!name.qualifier.empty()) in.Append(column.parts, name.qualifier);
    in.Append(column.parts, name.field);
    in.Append(select.items, {in.NewLeaf(column, name.span)});
  }
  if (select.items.empty()) in.Append(select.items, {in.NewLeaf(ast::Star{}, span)});
  in.Append(select.from,
            in.New(ast::TableRef{.node = ast::PatternTable{subject.pattern}, .span = span}));
  return in.New(ast::Query{.body = select, .span = span});
}

bool ReadCopyAfterKeyword(Cursor& in, Statement& statement) {
  static constexpr auto kSubject = kPattern[Into(&CopySubject::pattern)] >>
                                   -Rule(ReadFieldNamesInParentheses)[Into(&CopySubject::fields)];
  static constexpr auto kFrom =
      "FROM"_t > kFilePath<ast::CopyFrom> > -Rule(ReadCopyOptions)[Into(&ast::CopyFrom::options)];
  static constexpr auto kTo =
      "TO"_t > kFilePath<ast::CopyTo> > -Rule(ReadCopyOptions)[Into(&ast::CopyTo::options)];

  ast::CopyTo to;
  if (!ReadQueryInParentheses(in, to.query)) {
    CopySubject subject;
    if (!Fill(in, kSubject, subject)) return false;
    if (Fill(in, kFrom, statement.node.emplace<ast::CopyFrom>(subject.pattern, subject.fields))) {
      return true;
    }
    to = {SelectFromCopySubject(in, subject), in.New(subject.pattern)};
  }
  return Fill(in, kTo, statement.node.emplace<ast::CopyTo>(to));
}

constexpr auto kSave = Build<ast::Save>("SAVE"_t > kFilePath<ast::Save>);
constexpr auto kLoad = Build<ast::Load>("LOAD"_t > kFilePath<ast::Load> >
                                        -("AT"_t > "TICK"_t > kExpression[Into(&ast::Load::tick)]));
constexpr auto kRecord =
    Build<ast::Record>("RECORD"_t > (("TO"_t > kFilePath<ast::Record>) | "OFF"_t));
constexpr auto kImportFlecs = Build<ast::ImportFlecs>("FLECS"_t > kFilePath<ast::ImportFlecs>);
constexpr auto kImportWorld = Build<ast::ImportWorld>("WORLD"_t > kFilePath<ast::ImportWorld>);
constexpr auto kImport = "IMPORT"_t > (kImportFlecs[kAsStatement] | kImportWorld[kAsStatement]);

constexpr auto kClone = Build<ast::Clone>("CLONE"_t > kPattern[Into(&ast::Clone::target)] >
                                          -Rule(ReadTableAlias)[Into(&ast::Clone::alias)] >
                                          -("WHERE"_t > kExpression[Into(&ast::Clone::where)]));

// ---- DESCRIBE, EXPLAIN and NORMALIZE ----

void DescribePattern(Cursor& in, ast::Describe& describe, const ast::Pattern& pattern) {
  describe.query = SelectFromCopySubject(in, {pattern});
}

constexpr auto kDescribe = Build<ast::Describe>(
    "DESCRIBE"_t > (kQuery[Into(&ast::Describe::query)] | kPattern[Do(DescribePattern)]));
constexpr auto kShowTables = Build<ast::ShowTables>(
    "SHOW"_t > ("TABLES"_t | Refuse(ErrorCode::unsupported, "SHOW lists only TABLES",
                                    "query sys.components, sys.fields or sys.settings")));

bool ReadExplainedStatement(Cursor& in, ast::Explain& explain) {
  if (in.Peek() == Id("EXPLAIN")) {
    Fail(ErrorCode::syntax, "EXPLAIN cannot be explained", in.position()->span);
  }
  ReadStatement(in, explain.statement);
  if (explain.mode == ast::ExplainMode::kSystems &&
      !std::holds_alternative<ast::Update>(explain.statement->node)) {
    Fail(ErrorCode::invalid_statement, "EXPLAIN SYSTEMS takes an UPDATE", explain.statement->span);
  }
  return true;
}

constexpr auto kExplainNormalForm = Build<ast::ExplainNormalForm>(
    "NORMAL"_t > "FORM"_t > kPattern[Into(&ast::ExplainNormalForm::pattern)]);
constexpr auto kExplainStatement =
    Build<ast::Explain>(-("ANALYZE"_t[Put(&ast::Explain::mode, ast::ExplainMode::kAnalyze)] |
                          "SYSTEMS"_t[Put(&ast::Explain::mode, ast::ExplainMode::kSystems)]) >>
                        Part(ReadExplainedStatement));

void SetDependentFields(Cursor&, ast::Normalize& normalize, ast::List<ast::Name> fields) {
  normalize.determinants = std::exchange(normalize.fields, fields);
}

constexpr auto kNormalize =
    Build<ast::Normalize>("NORMALIZE"_t > kName[Into(&ast::Normalize::component)] >
                          Parenthesized(Rule(ReadPaths)[Into(&ast::Normalize::fields)] >
                                        -("->"_t > Rule(ReadPaths)[Do(SetDependentFields)])) >
                          "INTO"_t > kName[Into(&ast::Normalize::into)]);

bool ReadCommand(Cursor& in, Statement& statement) {
  static constexpr auto kGrammar =
      kTransaction[kAsStatement] | kSet[kAsStatement] | kTick[kAsStatement] | kRun[kAsStatement] |
      kSnapshot[kAsStatement] | kRestore[kAsStatement] | ("COPY"_t > Part(ReadCopyAfterKeyword)) |
      kSave[kAsStatement] | kLoad[kAsStatement] | kRecord[kAsStatement] | kImport |
      kClone[kAsStatement] |
      ("EXPLAIN"_t > (kExplainNormalForm[kAsStatement] | kExplainStatement[kAsStatement])) |
      kNormalize[kAsStatement] | kDescribe[kAsStatement] | kShowTables[kAsStatement];
  return Match(in, kGrammar, statement);
}

}  // namespace

bool ReadStatement(Cursor& in, const Statement*& statement) {
  static constexpr auto kGrammar =
      Part(ReadQueryOrChange) | Part(ReadProcedure) | Part(ReadCommand) | Part(ReadDefinition);
  auto* result = in.New<Statement>();
  if (!Match(in, kGrammar, *result)) in.FailAtFurthestMiss("a statement");
  statement = result;
  return true;
}

bool ReadStatementOfSystem(Cursor& in, const Statement*& statement) {
  const Token& first = *in.position();
  if (first.id == Id("END"))
    Fail(ErrorCode::syntax, "a system needs a statement, as does any body", first.span);
  if (first.id == Id("EXPLAIN") ||
      (first.id == Id("CREATE") && in.Peek(in.Peek(1) == Id("OR") ? 3 : 1) == Id("SYSTEM"))) {
    Fail(ErrorCode::invalid_statement, "a system cannot run EXPLAIN or CREATE SYSTEM", first.span);
  }
  return ReadStatement(in, statement);
}

}  // namespace entable::internal::grammar
