#include "tools/shared/dump.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "entable/detail/strings.h"
#include "entable/syntax.h"

namespace entable::tools {
namespace {

// A list of rows or ids goes on in a new statement once it is this long.
constexpr std::size_t kDumpListBytes = std::size_t{1} << 16;

struct DumpedTable {
  std::string name;  // names are as SQL writes them
  std::string kind;
  std::vector<std::string> fields;
  std::vector<std::string> references;  // the fields of type ENTITY
};

std::vector<DumpedTable> ListTables(World& world) {
  std::vector<DumpedTable> tables;
  std::map<std::string, std::size_t> positions;
  for (const auto& [name, kind] :
       world.query("SELECT name, kind FROM sys.components")->rows<std::string, std::string>()) {
    positions[name] = tables.size();
    tables.push_back({.name = quote_name(name), .kind = kind});
  }
  for (const auto& [owner, name, type] :
       world.query("SELECT component, name, type FROM sys.fields")
           ->rows<std::string, std::string, std::string>()) {
    DumpedTable& table = tables[positions.at(owner)];
    table.fields.push_back(quote_name(name));
    if (type == to_string(Type::entity)) table.references.push_back(quote_name(name));
  }
  return tables;
}

// The slot that each id has in the rebuilt world.
class Slots {
 public:
  Slots(World& world, const std::vector<DumpedTable>& tables) {
    for (const auto [id] : world.query("SELECT entity FROM {}")->rows<Entity>()) {
      if (id.slot() >= alive_.size()) alive_.resize(std::size_t{id.slot()} + 1);
      alive_[id.slot()] = true;
    }
    for (const DumpedTable& table : tables) {
      for (const std::string& field : table.references) FindDeadIds(world, table.name, field);
    }
    PlaceDeadIds();
  }

  std::uint32_t last() const { return static_cast<std::uint32_t>(alive_.size() - 1); }
  bool alive(std::uint32_t slot) const { return alive_[slot]; }
  std::uint32_t Of(Entity id) const {
    const auto dead = dead_.find(id);
    return dead == dead_.end() ? id.slot() : dead->second;
  }

 private:
  void FindDeadIds(World& world, const std::string& table, const std::string& field) {
    const std::string sql = "SELECT DISTINCT " + field + " FROM " + table + " WHERE " + field +
                            " IS NOT NULL AND NOT alive(" + field + ")";
    for (const auto [id] : world.query(sql)->rows<Entity>()) dead_[id] = 0;
  }

  // Each gets a slot to itself, so that it stays dead and unlike the others.
  void PlaceDeadIds() {
    std::vector<bool> taken = alive_;
    taken[0] = true;
    for (auto& [id, slot] : dead_) {
      if (id.slot() < taken.size() && !taken[id.slot()]) {
        slot = id.slot();
        taken[slot] = true;
      } else {
        alive_.push_back(false);
        slot = last();
      }
    }
  }

  std::vector<bool> alive_ = {false};  // no entity has slot 0
  std::map<Entity, std::uint32_t> dead_;
};

std::string DoubleLiteral(double number) {
  const std::string text = to_string(Value(number));
  if (!std::isfinite(number)) return "'" + text + "'::DOUBLE";
  // As an integer, -0 would lose its sign and a large number would not fit.
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

// A decimal is read as a DOUBLE first, and rounding twice can end on a neighbouring FLOAT.
std::string FloatLiteral(float number) {
  std::istringstream text(to_string(Value(number)));  // libc++ has no from_chars for floats
  text.imbue(std::locale::classic());
  double as_read = 0;
  text >> as_read;
  return DoubleLiteral(static_cast<float>(as_read) == number ? as_read : number);
}

std::string Literal(const Value& value, const Slots& slots) {
  if (value.type() == Type::text) return internal::Quote(value.text(), '\'');
  if (value.type() == Type::blob) return "x'" + to_string(value).substr(2) + "'";
  if (value.type() == Type::float32) return FloatLiteral(value.as<float>());
  if (value.type() == Type::float64) return DoubleLiteral(value.as<double>());
  if (value.type() == Type::entity) return to_string(Entity(slots.Of(value.as<Entity>()), 0));
  return to_string(value);
}

void AddToList(std::string& list, std::string_view item, std::string_view separator = ", ") {
  if (!list.empty()) list += separator;
  list += item;
}

std::string CommaList(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) AddToList(list, item);
  return list;
}

class Dump {
 public:
  Dump(World& world, const std::function<void(const std::string&)>& emit)
      : world_(world), emit_(emit), tables_(ListTables(world)), slots_(world, tables_) {}

  void Write() {
    emit_("BEGIN");
    CreateEntities();
    DestroyUnusedSlots();
    Define("kind <> 'system'");
    for (const DumpedTable& table : tables_) {
      if (table.kind == "singleton") {
        FillSingleton(table);
      } else {
        FillTable(table);
      }
    }
    Define("kind = 'system'");
    emit_("COMMIT");
  }

 private:
  // Only a world that has never had an entity hands out #1. In any other, the ids that follow
  // would name strangers, so the CHECK stops the script.
  void CreateEntities() const {
    if (slots_.last() == 0) return;
    const std::string guard = "a_dump_needs_a_new_world";
    emit_("CREATE COMPONENT " + guard + " (is_new BOOL CHECK (is_new)) STORAGE SPARSE");
    emit_("INSERT INTO " + guard + " SELECT true FROM range(" + std::to_string(slots_.last()) +
          ")");
    emit_("UPDATE " + guard + " SET is_new = #1 HAS " + guard);
    emit_("UPDATE " + guard + " REMOVE " + guard);
    emit_("DROP COMPONENT " + guard);
  }

  void DestroyUnusedSlots() const {
    std::string ids;
    for (std::uint32_t slot = slots_.last(); slot > 0; --slot) {
      if (!slots_.alive(slot)) AddToList(ids, to_string(Entity(slot, 0)));
      if (ids.size() >= kDumpListBytes || (slot == 1 && !ids.empty())) {
        emit_("DELETE FROM {} WHERE entity IN (" + std::exchange(ids, {}) + ")");
      }
    }
  }

  void Define(const std::string& condition) {
    const std::string query = "SELECT sql FROM sys.schema WHERE " + condition;
    for (const auto& [sql] : world_.query(query)->rows<std::string>()) emit_(sql);
  }

  void FillSingleton(const DumpedTable& table) {
    if (table.fields.empty()) return;
    const QueryResult row = world_.query("SELECT * FROM " + table.name).value();
    std::string assignments;
    for (std::size_t i = 0; i < table.fields.size(); ++i) {
      AddToList(assignments, table.fields[i] + " = " + Literal(row.at(0, i), slots_));
    }
    emit_("UPDATE " + table.name + " SET " + assignments);
  }

  void FillTable(const DumpedTable& table) {
    const bool is_relation = table.kind == "relation";
    std::string columns = is_relation ? "" : "entity";
    if (!table.fields.empty()) AddToList(columns, CommaList(table.fields));
    // The ids are read apart, since the fields alone may be all the columns that a result can have.
    const auto read = [&](const std::string& list) {
      const std::string order = is_relation ? "source, target" : "entity";
      return world_.query("SELECT " + list + " FROM " + table.name + " ORDER BY " + order).value();
    };
    std::vector<QueryResult> parts;
    if (!is_relation) parts.push_back(read("entity"));
    if (!table.fields.empty()) parts.push_back(read(CommaList(table.fields)));
    const std::size_t rows = parts[0].row_count();
    const std::string insert = "INSERT INTO " + table.name + " (" + columns + ") VALUES\n";
    std::string values;
    for (std::size_t row = 0; row < rows; ++row) {
      AddToList(values, RowLiteral(parts, row), ",\n");
      if (values.size() >= kDumpListBytes || row + 1 == rows) {
        emit_(insert + std::exchange(values, {}));
      }
    }
  }

  std::string RowLiteral(const std::vector<QueryResult>& parts, std::size_t row) const {
    std::string cells;
    for (const QueryResult& part : parts) {
      for (std::size_t column = 0; column < part.columns().size(); ++column) {
        AddToList(cells, Literal(part.at(row, column), slots_));
      }
    }
    return "  (" + cells + ")";
  }

  World& world_;
  const std::function<void(const std::string&)>& emit_;
  std::vector<DumpedTable> tables_;
  Slots slots_;
};

}  // namespace

Result<void> DumpWorld(World& world, const std::function<void(const std::string&)>& emit) {
  try {
    Dump(world, emit).Write();
    return {};
  } catch (const Exception& exception) {
    return exception.error();
  }
}

}  // namespace entable::tools
