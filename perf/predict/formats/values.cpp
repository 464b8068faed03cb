#include "perf/predict/formats/values.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <ctime>

#include "interfaces/io/fields.hpp"

namespace tesela::predict {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr double largest = 1e18;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_blank(std::string_view text) {
  if (std::ranges::any_of(text, is_digit)) return false;
  return text.empty() || text == "-" ||
         is_among(plain(text), {"unknown", "none", "na", "nan", "nat", "null", "unlimited",
                                "partitionlimit", "invalid", "notset"});
}

/// NaN unless all of the text is one number.
double parse(std::string_view text) {
  std::string copy;
  if (const std::size_t comma = text.find(','); comma != npos) {
    const bool may_mark_thousands = text.size() - comma == 4 && comma <= 3 && text[0] != '0';
    if (may_mark_thousands) return unknown;
    copy = text;
    copy[comma] = '.';
    text = copy;
  }
  double value = unknown;
  const bool is_whole = fast_float::from_chars(text.begin(), text.end(), value).ptr == text.end();
  return is_whole && std::abs(value) <= largest ? value : unknown;
}

/// The text after what `format` matches, or null.
const char* match(const char* text, const char* format, std::tm& fields) {
  std::tm trial = fields;
  const char* rest = strptime(text, format, &trial);
  if (rest) fields = trial;
  return rest;
}

const char* match_any(const char* text, std::initializer_list<const char*> formats,
                      std::tm& fields) {
  for (const char* format : formats) {
    if (const char* rest = match(text, format, fields)) return rest;
  }
  return nullptr;
}

/// A date that reads in only one order settles the order for the rest of its file.
const char* match_slashed(const char* text, DateOrder& order, std::tm& fields) {
  std::tm by_day{};
  std::tm by_month{};
  const char* day = order == DateOrder::month_first ? nullptr : match(text, "%d/%m/%Y", by_day);
  const char* month = order == DateOrder::day_first ? nullptr : match(text, "%m/%d/%Y", by_month);
  if (day && month && by_day.tm_mon != by_month.tm_mon) {
    throw Error(
        fmt::format("the date {} is ambiguous: pass --dates dmy or --dates mdy", io::quote(text)));
  }
  if (day && !month) order = DateOrder::day_first;
  if (month && !day) order = DateOrder::month_first;
  fields = day ? by_day : by_month;
  if (fields.tm_year < 0) fields.tm_year += 2000;  // a year of two digits
  return day ? day : month;
}

/// Adds the names that start with `head` and end as `tail` says.
void expand_ranges(const std::string& head, std::string_view tail,
                   std::vector<std::string>& names) {
  constexpr std::size_t most = 1'000'000;
  constexpr std::size_t longest = 255;  // as a host's name
  const std::size_t open = tail.find('[');
  const std::size_t close = tail.find(']', open);
  const std::string_view middle = tail.substr(0, close == npos ? npos : open);
  if (names.size() >= most || head.size() + middle.size() > longest) {
    throw BadValue(head + std::string(tail), "a list of at most a million names of 255 letters");
  }
  if (close == npos) {
    names.push_back(head + std::string(tail));
    return;
  }
  std::string_view ranges = tail.substr(open + 1, close - open - 1);
  ranges = ranges.substr(0, ranges.find('%'));  // how many of an array may run at once
  if (ranges.find_first_not_of(',') == npos) throw BadValue(tail, "a range");
  for (const std::string_view range : split(ranges, ",")) {
    const auto ends = split(range, "-:");
    const auto is_count = [](std::string_view end) {
      return end.size() < 10 && std::ranges::all_of(end, is_digit);
    };
    if (ends.empty() || !std::ranges::all_of(ends, is_count)) throw BadValue(range, "a range");
    const auto last = static_cast<long>(parse(ends[ends.size() > 1 ? 1 : 0]));
    const long step = ends.size() > 2 ? std::max(static_cast<long>(parse(ends[2])), 1L) : 1;
    const auto first = static_cast<long>(parse(ends[0]));
    if (last < first) throw BadValue(range, "a rising range");
    for (long k = first; k <= last; k += step) {
      expand_ranges(fmt::format("{}{}{:0{}}", head, middle, k, ends[0].size()),
                    tail.substr(close + 1), names);
    }
  }
}

}  // namespace

BadValue::BadValue(std::string_view text, std::string_view expected)
    : Error(fmt::format("{} is not {}", io::quote(text), expected)) {}

BadValue::BadValue(std::string_view column, const BadValue& fault)
    : Error(fmt::format("column {}: {}", io::quote(column), fault.what())) {}

std::string plain(std::string_view name) {
  std::string kept;
  for (const unsigned char c : name) {
    if (c > 127 || std::isalnum(c) != 0) kept += static_cast<char>(std::tolower(c));
  }
  return kept;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::uint32_t hash_of(std::string_view text) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

double read_number(std::string_view text) {
  const double value = parse(text);
  if (is_known(value) || is_blank(text)) return value;
  throw BadValue(text, text.find(',') == npos ? "a number" : "a number without thousands marks");
}

double read_amount(std::string_view text, double base) {
  const std::size_t power =
      text.size() < 2 ? npos : std::string_view("KMGTPkmgtp").find(text.back());
  const double bare = power == npos ? unknown : parse(text.substr(0, text.size() - 1));
  const double value = is_known(bare) ? bare * std::pow(base, power % 5 + 1) : read_number(text);
  return value >= 0 ? value : unknown;
}

double read_memory(std::string_view text) {
  if (is_blank(text) || text == "0?") return unknown;
  const std::size_t digits = text.find_last_of("0123456789") + 1;
  const std::string suffix = plain(text.substr(digits));
  const std::size_t power = suffix.empty() ? npos : std::string_view("bkmgtp").find(suffix[0]);
  const double value = parse(text.substr(0, digits));
  if (!is_known(value)) throw BadValue(text, "an amount of memory such as 4G");
  return power == npos ? value : value * std::pow(1024, static_cast<double>(power) - 2);
}

double read_duration(std::string_view text, double unit) {
  if (is_blank(text)) return unknown;
  if (const double bare = parse(text); is_known(bare)) return bare < 0 ? unknown : bare * unit;
  if (std::tm fields{}; text.ends_with('M') || text.ends_with('m')) {
    // A spreadsheet has taken it for a time of day.
    if (match(std::string(text).c_str(), "%I:%M:%S %p", fields) != nullptr) {
      return 3600 * fields.tm_hour + 60 * fields.tm_min + fields.tm_sec;
    }
  }
  const std::size_t dash = text.find('-');
  const auto parts = split(dash == npos ? text : text.substr(dash + 1), ":");
  double seconds = dash == npos ? 0 : 86400 * parse(text.substr(0, dash));
  double scale = dash == npos && parts.size() == 2 ? 60 : 3600;
  for (const std::string_view part : parts) {
    const double value = parse(part);
    seconds += value >= 0 ? scale * value : unknown;
    scale /= 60;
  }
  if (parts.empty() || parts.size() > 3 || !is_known(seconds)) {
    throw BadValue(text, "a duration such as 1-02:30:00, or a number without thousands marks");
  }
  return seconds;
}

double read_gpus(std::string_view text) {
  const std::string list = io::lower_case(text);
  for (const std::string_view item : split(list, ",")) {
    if (item.find("gpu") == npos || item.find("gpumem") != npos) continue;
    return either(parse(item.substr(item.find_last_of(":=") + 1)), 1);
  }
  return parse(text.substr(text.find_last_of(':') + 1));
}

State read_state(std::string_view text) {
  const std::string word = plain(text);
  // A job that is completing has ended, and only its nodes are being cleaned.
  if (is_among(word, {"completed", "complete", "cd", "done", "success", "ok", "0", "completing",
                      "cg", "stageout", "so"})) {
    return State::completed;
  }
  if (is_among(word, {"timeout", "to", "deadline", "dl"})) return State::killed_at_limit;
  // A suspended job has given its processors to another.
  if (is_among(word, {"pending", "pd", "waiting", "queued", "q", "held", "h", "suspended", "s"})) {
    return State::waiting;
  }
  if (is_among(word, {"running", "r", "configuring", "cf"})) return State::running;
  const bool failed = word.starts_with("cancel") || word.find("fail") != npos ||
                      is_among(word, {"ca", "f", "nf", "outofmemory", "oom", "preempted", "pr",
                                      "killed", "error"}) ||
                      is_requeued(word);
  return failed ? State::failed : State::ended;
}

bool is_requeued(std::string_view state) {
  return is_among(plain(state), {"requeued", "rq", "requeuehold", "rh", "requeuefed", "rf",
                                 "resvdelhold", "rd", "specialexit", "se"});
}

float encode_parameter(std::string_view text) {
  if (is_blank(text)) return static_cast<float>(unknown);
  const double number = parse(text);
  if (is_known(number)) {
    return static_cast<float>(std::copysign(std::log1p(std::abs(number)), number));
  }
  // A spreadsheet turns True into TRUE.
  return first_word_code + static_cast<float>(hash_of(io::lower_case(text)) % (1U << 23));
}

std::vector<std::string> expand_names(std::string_view list) {
  std::string spaced(list);
  bool in_brackets = false;
  for (char& c : spaced) {
    if (c == '[' || c == ']') in_brackets = c == '[';
    if (!in_brackets && std::string_view(",;:+").find(c) != npos) c = ' ';
  }
  std::vector<std::string> names;
  for (std::string_view item : split(spaced, " ")) {
    item = item.substr(0, item.find('/'));
    expand_ranges("", item.substr(item.find('*') + 1), names);
  }
  return names;
}

double Calendar::read(std::string_view text, double unit) {
  if (is_blank(text)) return unknown;
  if (const double bare = parse(text); is_known(bare)) return bare < 0 ? unknown : bare * unit;
  const std::string copy(text);
  std::tm fields{};
  const char* rest =
      text.find('/') <= 2
          ? match_slashed(copy.c_str(), order_, fields)
          : match_any(copy.c_str(), {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y"}, fields);
  if (rest && *rest != '\0') {
    rest = match_any(rest + 1, {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}, fields);
  }
  double fraction = 0;
  if (rest && *rest == '.') {
    rest = fast_float::from_chars(rest, copy.c_str() + copy.size(), fraction).ptr;
  }
  const bool has_zone = rest != nullptr && *rest != '\0';
  if (has_zone) rest = match_any(rest, {" %z", " UTC", " utc", "z"}, fields);
  if (!rest || *rest != '\0' || fields.tm_year < 0) {
    throw BadValue(text, "a date such as 2024-01-31T14:30:00, or seconds since 1970");
  }
  const auto zone = static_cast<double>(fields.tm_gmtoff);
  const auto wall_clock = static_cast<double>(timegm(&fields));
  return wall_clock + fraction - (has_zone ? zone : local_offset(wall_clock));
}

double Calendar::local_offset(double wall_clock) {
  // mktime asks the file system each time.
  const double hour = std::floor(wall_clock / 3600) * 3600;
  if (hour != cached_hour_) {
    const auto moment = static_cast<std::time_t>(hour);
    std::tm fields{};
    gmtime_r(&moment, &fields);
    fields.tm_isdst = -1;
    cached_hour_ = hour;
    cached_offset_ = hour - static_cast<double>(std::mktime(&fields));
  }
  return cached_offset_;
}

}  // namespace tesela::predict
