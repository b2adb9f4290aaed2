// A world: entities, their components, and the SQL engine over them.
//
// One thread at a time may use a World and its Statements; only cancel() may be called from
// another. Different worlds are independent. A statement happens wholly or not at all.
#ifndef ENTABLE_WORLD_H_
#define ENTABLE_WORLD_H_

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "entable/error.h"
#include "entable/query_result.h"
#include "entable/statement.h"
#include "entable/subscription.h"
#include "entable/value.h"

namespace entable {

namespace internal {
class Session;
struct WorldAccess;
}  // namespace internal

class AttachedColumn;  // in attached_column.h
class Function;        // in function.h

// How far a long statement has come.
struct Progress {
  std::string_view activity;  // for people to read, such as "reading ships.csv"
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

// As in CREATE SYSTEM. Without `before` or `after`, the name of another system, it runs last.
struct SystemOptions {
  std::string before = {};
  std::string after = {};
  std::int64_t every = 1;
};

struct DeclareOptions {
  // Brings stored components into line with the structs: new members take their defaults, numbers
  // convert, and fields that a struct lacks stay, and are no error from then on.
  bool migrate = false;
};

struct Options {
  // Whether SQL may read and write files.
  bool allow_files = false;
  // Whatever would change the world fails with ErrorCode::not_allowed, except load and apply, which
  // are how the host fills it. A fork of it can be changed.
  bool read_only = false;
  // Limits that SQL can tighten with SET, but not loosen. With 0 it may set them as it likes.
  std::size_t memory_limit = 0;  // bytes
  std::uint32_t timeout_ms = 0;
  std::uint32_t threads = 0;  // that a statement may use, counting the one that runs it
  // Lends the host's threads: the world then starts none, and hands this a task for each further
  // thread that it could use. No statement waits for a task to begin, so one may be run late, even
  // after the world has gone, or be dropped. Forks share the function. It must not use the world.
  std::function<void(std::function<void()>)> submit_task = {};
  // Called now and then, perhaps often, on the thread that runs the statement. It may cancel the
  // world, and must not otherwise use it.
  std::function<void(const Progress&)> on_progress = {};
  // Whether expressions may be compiled to machine code. No result depends on it.
  bool allow_jit = true;
};

struct FunctionOptions {
  // A promise that the result follows from the arguments alone, and that several threads may call
  // the function at once. Calls may then be left out, moved, or answered from a cache.
  bool pure = false;
  // One line for sys.functions.
  std::string_view help = {};
};

struct SavedWorld {
  // What SAVE would write to a file.
  std::string bytes;
  // What could not be saved.
  std::vector<std::string> warnings;
};

class World {
 public:
  explicit World(const Options& options = {});
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  ~World();

  // Runs the statements in `sql`, and returns the last one's result or the first error. A syntax
  // error anywhere runs none of them. Parameters are given as to Statement::run.
  template <std::convertible_to<Value>... Args>
  Result<QueryResult> query(std::string_view sql, Args&&... args) {
    const std::array<Value, sizeof...(Args)> values{Value(std::forward<Args>(args))...};
    return query(sql, std::span<const Value>(values));
  }
  Result<QueryResult> query(std::string_view sql, std::span<const Value> values);
  Result<QueryResult> query(std::string_view sql, const NamedValues& values);

  // Checks and plans one statement, to be run many times.
  Result<Statement> prepare(std::string_view sql);

  // Reads and runs one statement after another, handing over each result, until the first error.
  Result<void> run_script(std::string_view sql,
                          const std::function<void(const QueryResult&)>& on_result = {});

  // Calls `on_change` with the rows of one query: at once with those that it has, and then after
  // each tick or committed change that makes a difference to them. Inside a transaction the calls
  // wait for its end. The query is not run while nothing that it reads has changed.
  Result<Subscription> subscribe(std::string_view sql, OnChange on_change,
                                 std::span<const Value> values = {});
  // Tells of the entities that gain and lose a component from now on, when a subscription would.
  // Each comes with its value; a lost one is that of the last commit. Losses come first. These take
  // an Entity and a const C&, and either may be nullptr. It is defined in component.h.
  template <typename C>
  Result<Subscription> observe(std::function<void(Entity, const C&)> on_add,
                               std::function<void(Entity, const C&)> on_remove);
  // The same by name. The rows have `entity`, and then the component's fields.
  Result<Subscription> observe(std::string_view component, OnChange on_change);

  // Entities and C++ components; see component.h, which defines these templates. Each call that
  // writes is like a statement: it keeps indexes, constraints and tracking right, and happens
  // wholly or not at all. Those that return no Result throw their error as an Exception, and have
  // a form that does return one: see the end of the class.

  // Creates the components that the world lacks, as spawn, add and reserve do too. Relation<R> and
  // Singleton<S> stand for the other two kinds.
  template <typename... Cs>
  Result<void> declare();
  // The same, and gives a line for each thing that it did.
  template <typename... Cs>
  Result<std::vector<std::string>> declare(const DeclareOptions& options);
  // Allocates ahead for spawning `count` entities with just these components.
  template <typename... Cs>
  Result<void> reserve(std::size_t count);
  template <typename... Cs>
  Entity spawn(const Cs&... components);
  // As INSERT INTO a bundle. The components are added to it, or take the place of its own.
  template <typename... Cs>
  Result<Entity> spawn_bundle(std::string_view name, const Cs&... components);
  // As CLONE: copies the entity, its links and what would be destroyed with it.
  Result<Entity> clone(Entity entity);
  Result<void> destroy(Entity entity);
  bool alive(Entity entity) const;
  // False for a dead entity.
  template <typename C>
  bool has(Entity entity) const;
  // Their names, in order of creation.
  Result<std::vector<std::string>> components(Entity entity) const;
  // Empty where has would be false. get is its form with a Result.
  template <typename C>
  std::optional<C> try_get(Entity entity) const;
  // These two fail if the entity lacks the component.
  template <typename C>
  Result<C> get(Entity entity) const;
  template <typename C>
  Result<void> set(Entity entity, const C& component);
  // Overwrites a component that is present.
  template <typename C, typename... Cs>
  Result<void> add(Entity entity, const C& component, const Cs&... others);
  // Ignores a component that is absent.
  template <typename C, typename... Cs>
  Result<void> remove(Entity entity);

  // The struct of a relation has the fields besides its two ends. link creates a relation that the
  // world lacks, and overwrites a link that is present; unlink ignores one that is absent.
  template <typename R>
  Result<void> link(Entity source, Entity target, const R& values = {});
  template <typename R>
  Result<void> unlink(Entity source, Entity target);
  // The other ends of its links, in order of id.
  template <typename R>
  Result<std::vector<Entity>> targets(Entity source) const;
  template <typename R>
  Result<std::vector<Entity>> sources(Entity target) const;

  // Fails if the world lacks it; set_singleton then creates it.
  template <typename S>
  Result<S> singleton() const;
  template <typename S>
  Result<void> set_singleton(const S& values);

  // Calls `callback` on this thread for each entity that fits the terms: C, const C, Optional<C>,
  // Optional<const C> and Not<C>. It takes the Entity if it likes, then a reference for each C that
  // is not a tag and a pointer for each Optional. They are good until it returns.
  //
  // Meanwhile the calls above that write are queued until the loop ends, SQL and inner
  // loops may only read, and fork and snapshot throw. If the callback throws, the entities before
  // keep their new values, the queue is dropped, and the exception passes on.
  template <typename... Terms, typename F>
  void each(F&& callback);
  // The same for many entities at a time: a std::span<const Entity> if it likes, then a Page<C> for
  // each C that is not a tag.
  template <typename... Terms, typename F>
  void each_page(F&& callback);

  // Adds a system that TICK and RUN call, on their thread, with the world that they run in. The
  // world owns the function, and forks and snapshots share it. It may use the typed calls, queries,
  // INSERT, UPDATE and DELETE. If it throws, the tick fails.
  Result<void> add_system(std::string_view name, std::function<void(World&)> function,
                          const SystemOptions& options = {});
  // The same for a function that returns Result<void>. An error fails the tick.
  template <typename F>
    requires std::same_as<std::invoke_result_t<F&, World&>, Result<void>>
  Result<void> add_system(std::string_view name, F function, const SystemOptions& options = {}) {
    return add_fallible_system(name, std::move(function), options);
  }

  // An independent world that starts as this one is now, with its settings, named snapshots and
  // history, and with what an open transaction has done so far. The two share memory until one of
  // them writes, so a copy costs microseconds whatever the size. It reports no progress.
  World fork() const;
  // The same, but read-only: whatever would change it fails with ErrorCode::not_allowed. Another
  // thread may query it while this world goes on. For several threads, take a snapshot for each.
  World snapshot() const;

  // Makes a C++ callable a SQL function. It replaces the one of this name and these parameter
  // types, and hides a built-in one of this name. Forks and snapshots share it. If it throws, its
  // statement fails and is undone; if it uses this world, that call fails with ErrorCode::misuse.
  Result<void> create_function(std::string_view name, Function function,
                               const FunctionOptions& options = {});

  // Lets queries read the host's own arrays as a table, without copying them:
  //   world.attach("ships", {{"x", &ships, &Ship::x}, {"mass", &masses}});
  // All columns must be of one length. Forks and snapshots do not have the table.
  Result<void> attach(std::string_view name, const std::vector<AttachedColumn>& columns);
  // After this the world never reads that table's data, nor calls its callables.
  Result<void> detach(std::string_view name);

  // SAVE and LOAD in memory, which need no access to files. Loading gives its warnings.
  Result<SavedWorld> save() const;
  Result<std::vector<std::string>> load(std::string_view bytes);
  // IMPORT WORLD from memory.
  Result<QueryResult> merge(std::string_view bytes);

  // A patch that turns `earlier`, any world that no other thread is using, into this one. It costs
  // what differs if one is a snapshot or a fork of the other.
  Result<std::string> diff(const World& earlier) const;
  // Refuses a patch that is damaged, or was made for another state. Gives its warnings.
  Result<std::vector<std::string>> apply(std::string_view patch);
  // As checksum() in SQL.
  Result<std::int64_t> checksum() const;

  // Verifies the directory, archetypes, sparse sets, links and indexes against each other, reading
  // every row. A failure with ErrorCode::internal means a fault in Entable, or damaged memory.
  Result<void> check() const;

  // Makes the running statement, if there is one, fail with ErrorCode::cancelled. Safe to call
  // from any thread and from a signal handler.
  void cancel() noexcept;

  // For programs built without exceptions. What a callback throws comes back as an error too.
  template <typename... Cs>
  Result<Entity> try_spawn(const Cs&... components);
  template <typename C>
  Result<bool> try_has(Entity entity) const;
  template <typename... Terms, typename F>
  Result<void> try_each(F&& callback);
  template <typename... Terms, typename F>
  Result<void> try_each_page(F&& callback);
  Result<World> try_fork() const;
  Result<World> try_snapshot() const;

 private:
  friend struct internal::WorldAccess;

  explicit World(std::shared_ptr<internal::Session> session) : session_(std::move(session)) {}

  Result<void> add_fallible_system(std::string_view name,
                                   std::function<Result<void>(World&)> function,
                                   const SystemOptions& options);

  std::shared_ptr<internal::Session> session_;
};

}  // namespace entable

#endif  // ENTABLE_WORLD_H_
