#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <type_traits>
#include <utility>

#include <tesela/types.hpp>

namespace tesela::scalapack {

/// How a call was served. After `redistributed` come the reasons to hand one on.
enum class Path : char {
  in_place,
  redistributed,
  small,
  thin,
  narrow,
  memory,
  descriptor,
  argument,
  query,
  settings,
  failure,
};

/// An exported routine, and its namesake in the application's ScaLAPACK.
class Routine {
public:
  explicit Routine(const char* name);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// A program that was relinked with a static ScaLAPACK has lost the namesake.
  [[nodiscard]] bool can_hand_on() const { return namesake_ != nullptr; }

  /// Calls `adapter`, and the namesake if that returns false.
  template <class... Arguments>
  void serve(bool (*adapter)(const Routine&, Arguments...),
             std::type_identity_t<Arguments>... arguments) const {
    try {
      // What a namesake calls in turn was part of the decision to hand on.
      if (!(handing_on && can_hand_on()) && adapter(*this, arguments...)) return;
    } catch (const std::exception& error) {
      end_job(error.what());
    }
    hand_on(arguments...);
  }

  /// Calls the namesake.
  template <class... Arguments>
  void hand_on(Arguments... arguments) const {
    const bool outer = std::exchange(handing_on, true);
    // The last argument is Fortran's hidden length, for the routines that take a letter.
    reinterpret_cast<void (*)(Arguments..., std::size_t)>(namesake_)(arguments..., 1);
    handing_on = outer;
  }

  /// Adds a call to what TESELA_LOG prints at exit.
  void log(Path path, Index tasks = 0) const;
  void complain(const char* message) const;
  /// For a failure that the caller could not be told of, as the PBLAS do.
  [[noreturn]] void end_job(const char* message) const;

private:
  static inline thread_local bool handing_on = false;

  std::string name_;
  void* namesake_;
};

}  // namespace tesela::scalapack
