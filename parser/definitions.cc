// CREATE, ALTER and DROP.
#include <variant>

#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::AddField;
using ast::AlterComponent;
using ast::Constraint;
using ast::ConstraintKind;
using ast::CreateComponent;
using ast::CreateIndex;
using ast::CreateSystem;
using ast::CreateView;
using ast::FieldDefinition;
using ast::ObjectKind;

constexpr auto kNoParameters = [](const auto& context) { CursorOf(context).ForbidParameters(); };
constexpr auto kIfExistsWords = "IF"_t >> "EXISTS"_t;

template <typename Node>
constexpr auto kIfNotExists = -(("IF"_t >> "NOT"_t) > "EXISTS"_t[Put(&Node::if_not_exists, true)]);
template <typename Node>
constexpr auto kNewName = kIfNotExists<Node> > kName[Into(&Node::name)];

// ---- Fields and constraints ----

constexpr auto kConstraintName = "CONSTRAINT"_t > kName[Into(&Constraint::name)];
constexpr auto kKeyWords =
    ("PRIMARY"_t > "KEY"_t[Put(&Constraint::kind, ConstraintKind::kPrimaryKey)]) |
    "UNIQUE"_t[Put(&Constraint::kind, ConstraintKind::kUnique)];
constexpr auto kCheckConstraint = "CHECK"_t[Put(&Constraint::kind, ConstraintKind::kCheck)] >
                                  Parenthesized(kExpression[Into(&Constraint::check)]);

// The words that begin a constraint may also be the names of fields.
bool AtTableConstraint(const Cursor& in) {
  const int at = in.Peek() == Id("CONSTRAINT") ? 2 : 0;
  const TokenId word = in.Peek(at);
  const TokenId next = in.Peek(at + 1);
  return word == Id("PRIMARY") || word == Id("FOREIGN")
             ? next == Id("KEY")
             : (word == Id("UNIQUE") || word == Id("CHECK")) && next == Id("(");
}

bool ReadTableConstraint(Cursor& in, Constraint& constraint) {
  static constexpr auto kGrammar =
      If(AtTableConstraint) > -kConstraintName >
      (kCheckConstraint | (kKeyWords > kPathsInParentheses[Into(&Constraint::fields)]));
  return Match(in, kGrammar, constraint);
}

bool ReadFieldConstraint(Cursor& in, AddField& added) {
  static constexpr auto kGrammar = -kConstraintName >> (kKeyWords | kCheckConstraint);
  Constraint constraint;
  if (!Match(in, kGrammar, constraint)) return false;
  if (constraint.kind != ConstraintKind::kCheck) in.Append(constraint.fields, added.field.name);
  in.Append(added.constraints, constraint);
  return true;
}

void CheckFirstDefault(Cursor& in, FieldDefinition& field) {
  if (field.default_value != nullptr) {
    Fail(ErrorCode::syntax, "this field has a default already", in.Previous().span);
  }
}

void CheckDeleteRuleFits(Cursor& in, FieldDefinition& field) {
  if (field.type.builtin != Type::entity) {
    Fail(ErrorCode::type_mismatch, "only an ENTITY field takes ON DELETE", in.Previous().span);
  }
  if (field.on_delete != ast::OnDelete::kUnspecified) {
    Fail(ErrorCode::syntax, "this field has an ON DELETE rule already", in.Previous().span);
  }
}

bool ReadFieldOption(Cursor& in, AddField& added) {
  static constexpr auto kDeleteRule =
      ("SET"_t > "NULL"_t[Put(&FieldDefinition::on_delete, ast::OnDelete::kSetNull)]) |
      "CASCADE"_t[Put(&FieldDefinition::on_delete, ast::OnDelete::kCascade)] |
      "RESTRICT"_t[Put(&FieldDefinition::on_delete, ast::OnDelete::kRestrict)];
  static constexpr auto kGrammar =
      -("CONSTRAINT"_t > (Terminal{{}, kWordToken} | Terminal{{}, kQuotedNameToken})) >>
      (("NOT"_t > "NULL"_t[Put(&FieldDefinition::not_null, true)]) | "NULL"_t |
       ("DEFAULT"_t[Do(CheckFirstDefault)] > kExpression[Into(&FieldDefinition::default_value)]) |
       ("ON"_t > "DELETE"_t[Do(CheckDeleteRuleFits)] > kDeleteRule));
  return Fill(in, kGrammar, added.field);
}

bool ReadField(Cursor& in, AddField& added) {
  static constexpr auto kHead =
      kName[Into(&FieldDefinition::name)] > Rule(ReadType)[Into(&FieldDefinition::type)];
  static constexpr auto kOptions = *(Part(ReadFieldConstraint) | Part(ReadFieldOption));
  const Token* start = in.position();
  if (!Fill(in, kHead, added.field)) return false;
  Fill(in, kOptions, added);
  added.field.span = in.SpanFrom(start);
  return true;
}

void AppendField(Cursor& in, CreateComponent& create, const AddField& added) {
  in.Append(create.fields, added.field);
  for (const Constraint& constraint : added.constraints) in.Append(create.constraints, constraint);
}

// ---- CREATE ----

// A world lives in memory, so a temporary object is like any other.
constexpr auto kTemporary = -("TEMP"_t | "TEMPORARY"_t);

template <typename Node>
constexpr auto kOrReplace = -("OR"_t > "REPLACE"_t[Put(&Node::or_replace, true)]);

bool ReadComponentKind(Cursor& in, ObjectKind& kind) {
  static constexpr auto kGrammar = ("COMPONENT"_t | "TABLE"_t)[Yield(ObjectKind::kComponent)] |
                                   "RELATION"_t[Yield(ObjectKind::kRelation)] |
                                   "SINGLETON"_t[Yield(ObjectKind::kSingleton)];
  return Match(in, kGrammar, kind);
}

bool ReadStorage(Cursor& in, ast::Storage& storage) {
  static constexpr auto kGrammar = "STORAGE"_t > ("SPARSE"_t[Yield(ast::Storage::kSparse)] |
                                                  "ARCHETYPE"_t[Yield(ast::Storage::kArchetype)]);
  return Match(in, kGrammar, storage);
}

void CheckMayHaveQuery(Cursor& in, CreateComponent& create) {
  if (create.kind != ObjectKind::kComponent || !create.fields.empty() ||
      !create.constraints.empty()) {
    Fail(ErrorCode::syntax, "only a component without a list of fields can be created AS a query",
         in.Previous().span, "create it first, then use INSERT INTO ... SELECT");
  }
}

bool ReadCreateComponent(Cursor& in, CreateComponent& create) {
  static constexpr auto kElement = Rule(ReadTableConstraint)[Onto(&CreateComponent::constraints)] |
                                   Rule(ReadField)[Do(AppendField)];
  static constexpr auto kStorage = Rule(ReadStorage)[Into(&CreateComponent::storage)];
  static constexpr auto kTracked = "TRACKED"_t[Put(&CreateComponent::tracked, true)];
  static constexpr auto kGrammar =
      (kOrReplace<CreateComponent> >> kTemporary >>
       Rule(ReadComponentKind)[Into(&CreateComponent::kind)]) > kNewName<CreateComponent> >
      -("("_t[kNoParameters] > -(kElement % ","_t) > ")"_t) >
      -((kStorage >> -kTracked) | (kTracked >> -kStorage)) >
      -("AS"_t[Do(CheckMayHaveQuery)] > kQuery[Into(&CreateComponent::query)]);
  return Match(in, kGrammar, create);
}

constexpr auto kCreateBundle =
    Build<ast::CreateBundle>("BUNDLE"_t[kNoParameters] > kNewName<ast::CreateBundle> > "AS"_t >
                             kPattern[Into(&ast::CreateBundle::pattern)]);

constexpr auto kCreateView = Build<CreateView>(
    (kOrReplace<CreateView> >> kTemporary >> "VIEW"_t[kNoParameters]) > kNewName<CreateView> >
    -kNamesInParentheses[Into(&CreateView::columns)] > "AS"_t > kQuery[Into(&CreateView::query)]);

constexpr auto kIndexField =
    Build<ast::IndexField>(kPath[Into(&ast::IndexField::name)] >>
                           -("ASC"_t | "DESC"_t[Put(&ast::IndexField::descending, true)]));
constexpr auto kPartialIndex = If([](const Cursor& in) { return in.Peek() == Id("WHERE"); }) >>
                               "WHERE"_t >>
                               Refuse(ErrorCode::unsupported, "partial indexes are not supported");
constexpr auto kUnnamedIndex = If([](const Cursor& in) {
                                 return in.Peek() == Id("ON") && in.Peek(2) == Id("(");
                               }) >>
                               "ON"_t >> Refuse(ErrorCode::syntax, "an index needs a name",
                                                "write CREATE INDEX name ON ...");
constexpr auto kCreateIndex = Build<CreateIndex>(
    (-"UNIQUE"_t[Put(&CreateIndex::unique, true)] >> "INDEX"_t) > -kUnnamedIndex >
    kNewName<CreateIndex> > "ON"_t > kName[Into(&CreateIndex::component)] >
    Parenthesized(kIndexField[Onto(&CreateIndex::fields)] % ","_t) > -kPartialIndex);

bool ReadSystemPeriod(Cursor& in, CreateSystem& system) {
  const ast::Expr* period = nullptr;
  if (in.Peek() != kIntegerToken || !ReadLiteral(in, period)) return in.Miss(kIntegerToken);
  system.every = std::get<ast::IntegerLiteral>(period->node).value;
  if (system.every == 0) Fail(ErrorCode::invalid_argument, "EVERY needs at least 1", period->span);
  return true;
}

bool ReadCreateSystem(Cursor& in, CreateSystem& system) {
  static constexpr auto kStatement = Rule(ReadStatementOfSystem)[Into(&CreateSystem::body)];
  static constexpr auto kBlock = Build<ast::Statement>(Build<ast::Block>(Rule(
      ReadBlock)[Into(&ast::Block::body)])[Into(&ast::Statement::node)])[Into(&CreateSystem::body)];
  static constexpr auto kGrammar = (kOrReplace<CreateSystem> >> "SYSTEM"_t[kNoParameters]) >
                                   kNewName<CreateSystem> >
                                   -(("BEFORE"_t > kName[Into(&CreateSystem::before)]) |
                                     ("AFTER"_t > kName[Into(&CreateSystem::after)])) >
                                   -("EVERY"_t > Part(ReadSystemPeriod) > ("TICKS"_t | "TICK"_t)) >
                                   -("WHEN"_t > kExpression[Into(&CreateSystem::when)]) >
                                   (("AS"_t > (kBlock | kStatement)) | kBlock);
  return Match(in, kGrammar, system);
}

bool ReadLabel(Cursor& in, ast::String& label) {
  if (in.Peek() != kStringToken) return in.Miss(kStringToken);
  const Token& token = in.Take();
  label = {in.Unquote(token), token.span};
  return true;
}

bool ReadCreateType(Cursor& in, ast::CreateType& create) {
  using ast::CreateType;
  static constexpr auto kMember = Build<ast::TypeMember>(
      kName[Into(&ast::TypeMember::name)] > Rule(ReadType)[Into(&ast::TypeMember::type)]);
  static constexpr auto kGrammar =
      "TYPE"_t > kNewName<CreateType> > "AS"_t >
      (("ENUM"_t > Parenthesized(-(Rule(ReadLabel)[Onto(&CreateType::labels)] % ","_t))) |
       Parenthesized(kMember[Onto(&CreateType::members)] % ","_t));
  return Match(in, kGrammar, create);
}

constexpr auto kFunctionWord = "FUNCTION"_t | "MACRO"_t;

bool ReadCreateFunction(Cursor& in, ast::CreateFunction& create) {
  using ast::CreateFunction;
  static constexpr auto kParameter = Build<ast::TypeMember>(
      kName[Into(&ast::TypeMember::name)] > -Rule(ReadType)[Into(&ast::TypeMember::type)]);
  static constexpr auto kReturns =
      If([](const Cursor& at) { return at.Peek() == kWordToken; }) >> Terminal{{}, kWordToken} >>
      Refuse(ErrorCode::unsupported, "a function has only its parameters and an expression",
             "write CREATE FUNCTION f(a INT) AS a + 1");
  static constexpr auto kOfRows =
      If([](const Cursor& at) { return at.Peek() == Id("TABLE") && at.Peek(1) == Id("SELECT"); }) >>
      "TABLE"_t >> Refuse(ErrorCode::unsupported, "a function that gives a table is not supported",
                          "use a view");
  static constexpr auto kGrammar =
      (kOrReplace<CreateFunction> >> kTemporary >> kFunctionWord[kNoParameters]) >
      kNewName<CreateFunction> >
      Parenthesized(-(kParameter[Onto(&CreateFunction::parameters)] % ","_t)) > -kReturns > "AS"_t >
      -kOfRows > kExpression[Into(&CreateFunction::body)];
  return Match(in, kGrammar, create);
}

// ---- ALTER and DROP ----

// COLUMN may be left out, and may be the field's own name.
constexpr auto kColumnWord =
    -(If([](const Cursor& in) { return IsName(in.Peek(1)); }) >> "COLUMN"_t);
constexpr auto kAsAction = Into(&AlterComponent::action);

constexpr auto kAddAction =
    "ADD"_t[kNoParameters] >
    (Build<ast::AddConstraint>(
         Rule(ReadTableConstraint)[Into(&ast::AddConstraint::constraint)])[kAsAction] |
     Build<AddField>(kColumnWord >> kIfNotExists<AddField> >> Part(ReadField))[kAsAction]);
constexpr auto kDropConstraint =
    If([](const Cursor& in) { return in.Peek(1) != kEndToken; }) >> ("CONSTRAINT"_t | "CHECK"_t) >>
    Refuse(ErrorCode::unsupported, "dropping a constraint is not supported",
           "DROP INDEX drops a UNIQUE; a CHECK goes with a field that it names");
bool ReadAlterField(Cursor& in, ast::AlterField& alter) {
  using ast::AlterField;
  using enum AlterField::Action;
  static constexpr auto kValue = kExpression[Into(&AlterField::value)];
  static constexpr auto kNewType = "TYPE"_t[Put(&AlterField::action, kType)] >
                                   Rule(ReadType)[Into(&AlterField::type)] > -("USING"_t > kValue);
  static constexpr auto kSet =
      "SET"_t >
      (("DEFAULT"_t[Put(&AlterField::action, kSetDefault)] > kValue) |
       ("NOT"_t > "NULL"_t[Put(&AlterField::action, kSetNotNull)]) | ("DATA"_t > kNewType));
  static constexpr auto kDrop =
      "DROP"_t > ("DEFAULT"_t[Put(&AlterField::action, kDropDefault)] |
                  ("NOT"_t > "NULL"_t[Put(&AlterField::action, kDropNotNull)]));
  static constexpr auto kGrammar = "ALTER"_t[kNoParameters] > kColumnWord >
                                   kPath[Into(&AlterField::name)] > (kNewType | kSet | kDrop);
  return Match(in, kGrammar, alter);
}

constexpr auto kDropAction = Build<ast::DropField>(
    "DROP"_t > -kDropConstraint > kColumnWord >
    -kIfExistsWords[Put(&ast::DropField::if_exists, true)] > kPath[Into(&ast::DropField::name)]);
// A field may be named TO.
constexpr If kAtNewName([](const Cursor& in) { return in.Peek(2) == kEndToken; });
constexpr auto kRenameAction =
    "RENAME"_t > (Build<ast::RenameComponent>((kAtNewName >> "TO"_t) >
                                              kName[Into(&ast::RenameComponent::to)])[kAsAction] |
                  Build<ast::RenameField>((kColumnWord >> kPath[Into(&ast::RenameField::from)]) >
                                          "TO"_t > kName[Into(&ast::RenameField::to)])[kAsAction]);

constexpr auto kSetAction =
    "SET"_t >
    (Build<ast::SetStorage>(Rule(ReadStorage)[Into(&ast::SetStorage::storage)])[kAsAction] |
     Build<ast::SetTracked>("TRACKED"_t)[kAsAction]);

constexpr auto kAlterComponent = Build<AlterComponent>(
    Rule(ReadComponentKind)[Into(&AlterComponent::kind)] > kName[Into(&AlterComponent::name)] >
    (kAddAction | kDropAction[kAsAction] | kRenameAction | kSetAction |
     Rule(ReadAlterField)[kAsAction]));

constexpr auto kAlterType = Build<ast::AlterType>(
    "TYPE"_t > kName[Into(&ast::AlterType::name)] > "ADD"_t > "VALUE"_t >
    kIfNotExists<ast::AlterType> > Rule(ReadLabel)[Into(&ast::AlterType::label)]);

constexpr auto kAlterSystem =
    Build<ast::AlterSystem>("SYSTEM"_t > kName[Into(&ast::AlterSystem::name)] >
                            ("ENABLE"_t[Put(&ast::AlterSystem::enable, true)] | "DISABLE"_t));

constexpr auto kDroppedKind = Rule(ReadComponentKind)[Into(&ast::Drop::kind)] |
                              "BUNDLE"_t[Put(&ast::Drop::kind, ObjectKind::kBundle)] |
                              "VIEW"_t[Put(&ast::Drop::kind, ObjectKind::kView)] |
                              "INDEX"_t[Put(&ast::Drop::kind, ObjectKind::kIndex)] |
                              "SYSTEM"_t[Put(&ast::Drop::kind, ObjectKind::kSystem)] |
                              "TYPE"_t[Put(&ast::Drop::kind, ObjectKind::kType)] |
                              kFunctionWord[Put(&ast::Drop::kind, ObjectKind::kFunction)] |
                              "SNAPSHOT"_t[Put(&ast::Drop::kind, ObjectKind::kSnapshot)];
constexpr auto kDrop =
    Build<ast::Drop>(kDroppedKind > -kIfExistsWords[Put(&ast::Drop::if_exists, true)] >
                     kNames[Into(&ast::Drop::names)] >
                     -("CASCADE"_t[Put(&ast::Drop::cascade, true)] | "RESTRICT"_t));

}  // namespace

bool ReadDefinition(Cursor& in, ast::Statement& statement) {
  static constexpr auto kAsNode = Into(&ast::Statement::node);
  static constexpr auto kGrammar =
      ("CREATE"_t >
       (Rule(ReadCreateComponent)[kAsNode] | kCreateBundle[kAsNode] | kCreateIndex[kAsNode] |
        Rule(ReadCreateSystem)[kAsNode] | kCreateView[kAsNode] | Rule(ReadCreateType)[kAsNode] |
        Rule(ReadCreateFunction)[kAsNode])) |
      ("ALTER"_t > (kAlterComponent[kAsNode] | kAlterSystem[kAsNode] | kAlterType[kAsNode])) |
      ("DROP"_t > kDrop[kAsNode]);
  return Match(in, kGrammar, statement);
}

}  // namespace entable::internal::grammar
