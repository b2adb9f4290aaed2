#include "engine/session/environment.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "common/strings.h"
#include "engine/formats/table_file.h"
#include "engine/session/changes/changes_table.h"
#include "engine/session/session.h"
#include "engine/session/sys/system_tables.h"
#include "storage/state/entity_parts.h"

namespace entable::internal {
namespace {

class HeldTable final : public ExternalTable {
 public:
  HeldTable(std::string name, std::vector<Column> columns, std::shared_ptr<const Rows> rows)
      : name_(std::move(name)), columns_(std::move(columns)), rows_(std::move(rows)) {}

  std::string name() const override { return name_; }
  const std::vector<Column>& columns() const override { return columns_; }
  std::shared_ptr<const Rows> Read(const State& /*state*/) const override { return rows_; }
  double EstimatedRows() const override { return static_cast<double>(rows_->size); }

 private:
  std::string name_;
  std::vector<Column> columns_;
  std::shared_ptr<const Rows> rows_;
};

class ListedTable final : public ExternalTable {
 public:
  ListedTable(const SystemTableInfo& info, const Session& session)
      : info_(info), session_(session) {}

  std::string name() const override { return Concat("sys.", info_.name); }
  const std::vector<Column>& columns() const override { return info_.columns; }
  std::shared_ptr<const Rows> Read(const State& state) const override {
    ResultData table(info_.columns);
    info_.list(session_, state,
               [&](std::initializer_list<Value> row) { table.rows.AppendRow(row); });
    return std::make_shared<Rows>(std::move(table.rows));
  }

 private:
  const SystemTableInfo& info_;
  const Session& session_;
};

class LossTable final : public ExternalTable {
 public:
  LossTable(const Component& component, const Session& session)
      : name_(Concat("removed(", component.name, ')')),
        component_(component.id),
        session_(session) {}

  std::string name() const override { return name_; }
  const std::vector<Column>& columns() const override { return columns_; }

  std::shared_ptr<const Rows> Read(const State& state) const override {
    const Array<Entity> ids = state.removal_log(component_).Since(session_.changes_since());
    auto rows = std::make_shared<Rows>(std::array{Type::entity});
    const Vector column{ids.data(), nullptr, Type::entity};
    if (!ids.empty()) rows->Append(Batch{ids.size(), {&column, 1}});
    return rows;
  }

 private:
  std::string name_;
  std::vector<Column> columns_ = {{"entity", Type::entity}};
  ComponentId component_;
  const Session& session_;
};

class EntityComponentsTable final : public ExternalTable {
 public:
  std::string name() const override { return "components"; }
  const std::vector<Column>& columns() const override { return columns_; }
  double EstimatedRows() const override { return 4; }

  std::shared_ptr<const Rows> Read(const State& state) const override { return ReadFor(state, {}); }
  std::shared_ptr<const Rows> ReadFor(const State& state, const Value& entity) const override {
    auto rows = std::make_shared<Rows>(std::array{Type::text});
    if (entity.is_null()) return rows;
    for (const ComponentId id : ComponentsOf(state, entity.as<Entity>()))
      rows->AppendRow(std::array{Value(state.catalog().component(id).name)});
    return rows;
  }

 private:
  std::vector<Column> columns_ = {{"name", Type::text}};
};

class WorldChecksumTable final : public ExternalTable {
 public:
  explicit WorldChecksumTable(const Session& session) : session_(session) {}

  std::string name() const override { return "checksum()"; }
  const std::vector<Column>& columns() const override { return columns_; }
  double EstimatedRows() const override { return 1; }

  std::shared_ptr<const Rows> Read(const State& state) const override {
    auto rows = std::make_shared<Rows>(std::array{Type::int64});
    rows->AppendRow(
        std::array{Value(static_cast<std::int64_t>(session_.last_digest().Peek(state).content))});
    return rows;
  }

 private:
  std::vector<Column> columns_ = {{"checksum", Type::int64}};
  const Session& session_;
};

}  // namespace

std::shared_ptr<const ExternalTable> SessionEnvironment::SystemTable(std::string_view name) {
  const auto found = std::ranges::find(SystemTables(), name, &SystemTableInfo::name);
  return found == SystemTables().end() ? nullptr : std::make_shared<ListedTable>(*found, session_);
}

std::vector<std::string> SessionEnvironment::SystemTableNames() const {
  std::vector<std::string> names;
  for (const SystemTableInfo& table : SystemTables()) names.emplace_back(table.name);
  return names;
}

std::shared_ptr<const ExternalTable> SessionEnvironment::FindAttached(std::string_view name) const {
  return session_.extensions().FindTable(name);
}

std::shared_ptr<const ExternalTable> SessionEnvironment::OpenFile(
    const FileRequest& request, std::vector<std::string>& warnings) {
  const std::optional<LentFile>& lent = session_.lent_file();
  const bool is_lent = lent && lent->name == request.path;
  if (!is_lent) RequireFileAccess(session_);
  std::vector<FileOption> given;
  for (const FileRequest::Option& option : request.options)
    given.push_back({option.name, option.value, option.span});
  std::optional<FileFormat> format;
  if (!request.function.empty())
    format = request.function == "read_json" ? FileFormat::kJson : FileFormat::kCsv;
  const FileOptions options = ParseFileOptions(request.path, given, FileUse::kRead, format);
  const FileProgress progress = ReadingProgress(session_, request.path);
  TableData data =
      is_lent ? ReadTableBytes(request.path, std::string(lent->bytes), options, {}, progress)
              : ReadTableFile(request.path, options, {}, progress);
  warnings.insert(warnings.end(), data.warnings.begin(), data.warnings.end());
  return MakeHeldTable(Quote(request.path, '\''), std::move(data.columns),
                       std::make_shared<Rows>(std::move(data.rows)));
}

std::shared_ptr<const ExternalTable> SessionEnvironment::RemovedTable(const Component& component) {
  return std::make_shared<LossTable>(component, session_);
}

std::shared_ptr<const ExternalTable> SessionEnvironment::ComponentsTable() {
  return std::make_shared<EntityComponentsTable>();
}

std::shared_ptr<const ExternalTable> SessionEnvironment::ChangesTable(const Component& component,
                                                                      std::string_view snapshot) {
  return MakeChangesTable(component, std::string(snapshot), session_.timeline());
}

std::shared_ptr<const ExternalTable> SessionEnvironment::ChecksumTable() {
  return std::make_shared<WorldChecksumTable>(session_);
}

// Copies, so that a plan keeps no data of the past alive.
std::shared_ptr<const Catalog> SessionEnvironment::SnapshotCatalog(std::string_view name) const {
  return std::make_shared<const Catalog>(session_.timeline().RequireSnapshot(name)->catalog());
}

std::shared_ptr<const Catalog> SessionEnvironment::TickCatalog(std::int64_t tick) const {
  return std::make_shared<const Catalog>(session_.timeline().RequireTick(tick)->catalog());
}

void RequireFileAccess(const Session& session) {
  if (!session.options().allow_files) {
    Fail(ErrorCode::not_allowed, "SQL may not reach files in this world", {},
         "a host program allows it with the option allow_files");
  }
}

FileProgress ReadingProgress(const Session& session, std::string_view path) {
  return [&session, activity = Concat("reading ", path)](std::size_t done, std::size_t total) {
    session.ReportProgress({activity, done, total});
  };
}

std::shared_ptr<const ExternalTable> MakeHeldTable(std::string name, std::vector<Column> columns,
                                                   std::shared_ptr<const Rows> rows) {
  return std::make_shared<HeldTable>(std::move(name), std::move(columns), std::move(rows));
}

}  // namespace entable::internal
