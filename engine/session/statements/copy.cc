// COPY FROM and COPY TO.
#include <utility>

#include "common/strings.h"
#include "engine/formats/table_file.h"
#include "engine/session/session.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {
namespace {

FileOptions CopyOptions(const Request& request, std::string_view path,
                        ast::List<ast::Option> options, FileUse use) {
  std::vector<FileOption> given;
  for (const ast::Option& option : options) {
    if (use == FileUse::kRead && SameName(option.name.text, "types")) {
      Fail(ErrorCode::invalid_argument, "COPY reads each column as the type of its field",
           option.name.span, "the option types is for read_csv and read_json");
    }
    given.push_back(
        {std::string(option.name.text), request.Evaluate(*option.value), option.name.span});
  }
  return ParseFileOptions(path, given, use);
}

// Nothing in a file says which world its ids are from.
void WarnOfReferences(std::string_view path, std::span<const CopyTarget> targets, TableData& data) {
  std::vector<std::string> fields;
  for (std::size_t i = 0; i < data.feeds.size(); ++i) {
    const CopyTarget& target = targets[data.feeds[i]];
    if (target.type != Type::entity || target.component.empty()) continue;
    const Vector ids = data.rows.columns[i].view();
    std::size_t row = 0;
    while (row < data.rows.size && ids.is_null(row)) ++row;
    if (row < data.rows.size) fields.push_back(Concat(target.component, '.', target.field));
  }
  if (fields.empty()) return;
  data.warnings.push_back(
      Concat(Quote(path, '\''), " has ids for ", ListNames(fields),
             ", which were taken as written; if the file is from another world, these references "
             "lead to other entities here, and SAVE and LOAD are the way to keep them"));
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::CopyFrom& copy) {
  const std::string path = request.FilePath(*copy.path);
  std::vector<WantedField> wanted;
  const std::vector<CopyTarget> targets = CopyTargets(request.Binding(), copy);
  for (const CopyTarget& target : targets) {
    wanted.push_back(
        {target.component, target.field, target.type == Type::object ? Type::text : target.type});
  }
  if (wanted.empty()) {
    Fail(ErrorCode::invalid_statement, "the pattern has no field for a file to fill",
         copy.target.span);
  }
  TableData data = At(copy.path->span, [&] {
    return ReadTableFile(path, CopyOptions(request, path, copy.options, FileUse::kRead), wanted,
                         ReadingProgress(request.session, path));
  });
  for (const std::size_t fed : data.feeds) {
    if (targets[fed].type != Type::object) continue;
    Fail(ErrorCode::type_mismatch,
         Concat(targets[fed].field, " is an OBJECT, which no file can hold"), copy.path->span,
         "list the fields to fill");
  }
  WarnOfReferences(path, targets, data);
  const auto table = MakeHeldTable(Quote(path, '\''), std::move(data.columns),
                                   std::make_shared<Rows>(std::move(data.rows)));
  StatementPlan insert = BindCopyFrom(request.Binding(), request.parsed, copy, table, data.feeds);
  insert.warnings.insert(insert.warnings.end(), data.warnings.begin(), data.warnings.end());
  try {
    return request.Run(std::move(insert));
  } catch (Failure& failure) {
    if (failure.row)
      failure.message =
          Concat("row ", *failure.row + 1, " of ", table->name(), ": ", failure.message);
    throw;
  }
}

ResultPtr Execute(const Request& request, const ast::CopyTo& copy) {
  const std::string path = request.FilePath(*copy.path);
  const FileOptions options = At(
      copy.path->span, [&] { return CopyOptions(request, path, copy.options, FileUse::kWrite); });
  const ResultPtr table =
      request.Run(BindCopyTo(request.Binding(), request.parsed, copy, options.header));
  auto result = std::make_shared<ResultData>();
  result->warnings = table->warnings;
  At(copy.path->span, [&] { WriteTableFile(path, options, table->columns, table->rows); });
  return result;
}

}  // namespace entable::internal
