#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "blas/sparse.hpp"
#include "runtime/sites.hpp"

namespace tesela::runtime {

/// An array of a `Flow`. It stays on the device that last used it.
template <class T>
struct Array {
  int id = -1;
  Index size = 0;

  operator Array<const T>() const requires(!std::is_const_v<T>) { return {id, size}; }
};

/// A call whose graph grows while it runs, as that of an iteration does. Each rank submits its own
/// tasks, which launch sparse kernels on whole arrays, and the messages that it takes part in.
class Flow {
public:
  /// Has `body` submit the tasks, and waits for them. Collective: it throws on all ranks or none.
  static void run(const char* routine, char type, const Sites& sites, const Grid& grid,
                  const std::function<void(Flow&)>& body);

  /// An uninitialised array, which a task must be the first to write.
  template <class T>
  Array<T> make(Site site, Index size) {
    size = std::max<Index>(size, 1);
    return {add(site, nullptr, size, sizeof(T)), size};
  }
  /// Host memory, which outlives the flow and is current only in a reading.
  template <class T>
  Array<T> lend(Site site, std::span<T> entries) {
    return {add(site, entries.data(), std::ssize(entries), sizeof(T)), std::ssize(entries)};
  }
  /// Throws on all ranks if a device cannot hold its arrays.
  void require_room();

  enum class Urgency : char {
    usual,
    others_wait,  ///< it overtakes the usual tasks that are ready
  };

  /// One task, of what `body` launches. Inside another, it adds to that one.
  void task(const char* name, Site site, Urgency urgency, const auto& body) {
    const bool opened = open(name, site, urgency);
    body();
    if (opened) close();
  }
  /// One task for each block, which `body` gets the number of. They do not depend on each other.
  void task_for_each_block(const char* name, Urgency urgency,
                           const std::function<void(std::size_t block)>& body);

  /// Each argument is an `Array` or a number, as the kernel takes.
  template <class Kernel, class... Given>
  void launch(Index threads, const Given&... given) {
    [&]<class... Parameters>(std::tuple<Parameters...>* /*types*/) {
      const std::array uses{use(static_cast<Parameters*>(nullptr), given)...};
      add_launch(blas::sparse::position_in<Kernel>(blas::sparse::Kernels()), threads, uses);
    }(static_cast<blas::sparse::Parameters<Kernel>*>(nullptr));
  }

  /// A pair of ranks must agree on the order of their messages. What is received into was made on
  /// the cores.
  template <class T>
  void send(Array<T> array, int rank) {
    pass(array.id, true, rank);
  }
  template <class T>
  void receive(Array<T> array, int rank) {
    pass(array.id, false, rank);
  }

  using Reading = std::atomic<bool>;
  /// Copies the array to `into` in its turn among the tasks, or just brings a lent array home.
  /// `into` must last until the flow ends.
  template <class T>
  const Reading& read(Array<T> array, std::remove_const_t<T>* into = nullptr) {
    return read_bytes(array.id, into);
  }
  /// Waits for a reading, while later tasks go on. Collective. Throws if anything has failed on any
  /// rank.
  void wait_for(const Reading& reading);

private:
  struct Use {
    int array = -1;
    Index value = 0;
    bool writes = false;
  };
  struct State;

  explicit Flow(State& state) : state_(state) {}

  static Use use(Index* /*type*/, Index number) { return {-1, number, false}; }
  template <class T>
  static Use use(blas::View<T>* /*type*/, std::type_identity_t<Array<T>> array) {
    return {array.id, array.size, !std::is_const_v<T>};
  }

  int add(Site site, const void* home, Index size, std::size_t element_size);
  bool open(const char* name, Site site, Urgency urgency);
  void close();
  void add_launch(std::size_t kernel, Index threads, std::span<const Use> uses);
  void pass(int array, bool outgoing, int rank);
  const Reading& read_bytes(int array, void* into);

  State& state_;
};

}  // namespace tesela::runtime
