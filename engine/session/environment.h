// The tables that the binder finds outside the world's rows: those of `sys`, files, removed() and
// the past.
#ifndef ENTABLE_ENGINE_SESSION_ENVIRONMENT_H_
#define ENTABLE_ENGINE_SESSION_ENVIRONMENT_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/table_file.h"
#include "planner/bind/binder.h"

namespace entable::internal {

class Session;

class SessionEnvironment : public Environment {
 public:
  explicit SessionEnvironment(const Session& session) : session_(session) {}

  std::shared_ptr<const ExternalTable> SystemTable(std::string_view name) override;
  std::vector<std::string> SystemTableNames() const override;
  std::shared_ptr<const ExternalTable> FindAttached(std::string_view name) const override;
  std::shared_ptr<const ExternalTable> OpenFile(const FileRequest& request,
                                                std::vector<std::string>& warnings) override;
  std::shared_ptr<const ExternalTable> RemovedTable(const Component& component) override;
  std::shared_ptr<const ExternalTable> ComponentsTable() override;
  std::shared_ptr<const ExternalTable> ChangesTable(const Component& component,
                                                    std::string_view snapshot) override;
  std::shared_ptr<const ExternalTable> ChecksumTable() override;
  std::shared_ptr<const Catalog> SnapshotCatalog(std::string_view name) const override;
  std::shared_ptr<const Catalog> TickCatalog(std::int64_t tick) const override;

 private:
  const Session& session_;
};

// Fails unless the host lets SQL reach files.
void RequireFileAccess(const Session& session);

// Tells the host how far the reading of a file has come.
FileProgress ReadingProgress(const Session& session, std::string_view path);

// Rows that are in memory already, as a table.
std::shared_ptr<const ExternalTable> MakeHeldTable(std::string name, std::vector<Column> columns,
                                                   std::shared_ptr<const Rows> rows);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_ENVIRONMENT_H_
