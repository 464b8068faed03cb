#pragma once

// A comparison's figures, for each scheduler on groups of its cases.

#include "perf/learn/comparison.hpp"

namespace tesela::learn {

/// Some of the cases.
struct Group {
  std::string name;
  std::vector<Id> cases;
};

std::vector<Group> main_groups(const Comparison& comparison);
/// The cases with unlike workers, by machine, by family and by size.
std::vector<Group> detailed_groups(const Comparison& comparison);

/// One scheduler: a teacher, or a variant with each of its seeds.
struct Entry {
  std::string name;
  std::vector<const Contestant*> members;
};

std::vector<Entry> rivals_of(const Comparison& comparison);
std::vector<Entry> networks_of(const Comparison& comparison);
/// Both of those.
std::vector<Entry> entries_of(const Comparison& comparison);

/// The geometric mean of one's makespans over another's.
double ratio(const Contestant& one, const Contestant& other, const Group& group);
double ratio(const Entry& entry, const Contestant& other, const Group& group);

/// An entry's figures on a group. Makespans are over HEFT's.
struct Standing {
  double makespan = 0;
  double best_seed = never;
  double worst_seed = 0;
  double worst_case = 0;
  double losses = 0;  ///< the share of cases in which some teacher is over 3% shorter
  double utilisation = 0;
  double slowdown = 1;      ///< the geometric mean
  double microseconds = 0;  ///< for each task

  Standing(const Comparison& comparison, const Entry& entry, const Group& group);
};

}  // namespace tesela::learn
