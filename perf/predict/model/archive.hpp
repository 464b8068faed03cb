#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include <tesela/types.hpp>

namespace tesela::predict {

static_assert(std::endian::native == std::endian::little);

/// Turns a model into bytes, or back. A class lists its members once for both, in `transfer`.
/// Other items are containers, or plain data with no padding.
class Archive {
public:
  Archive() = default;
  explicit Archive(std::string_view bytes) : is_reading_(true), unread_(bytes) {}

  template <class... Item>
  void operator()(Item&... items) {
    (transfer(items), ...);
  }

  [[nodiscard]] const std::string& written() const { return written_; }
  [[nodiscard]] bool is_at_end() const { return unread_.empty(); }

  static void require(bool is_sound) {
    if (!is_sound) throw Error("its parts do not fit together");
  }

private:
  template <class Item>
  void transfer(Item& item) {
    if constexpr (requires { item.transfer(*this); }) {
      item.transfer(*this);
    } else if constexpr (std::is_trivially_copyable_v<Item>) {
      copy(&item, sizeof(item));
    } else {
      using Element = std::remove_reference_t<decltype(item[0])>;
      constexpr bool is_plain = std::is_trivially_copyable_v<Element>;
      if constexpr (requires { item.resize(0); }) {
        std::uint64_t size = item.size();
        transfer(size);
        // An element that is not plain holds a container, and so at least a size.
        constexpr std::size_t least = is_plain ? sizeof(Element) : sizeof(size);
        require(!is_reading_ || size <= unread_.size() / least);
        item.resize(size);
      }
      if constexpr (is_plain) {
        copy(item.data(), item.size() * sizeof(Element));
      } else {
        for (Element& element : item) transfer(element);
      }
    }
  }

  void copy(void* data, std::size_t size) {
    if (size == 0) return;
    if (!is_reading_) {
      written_.append(static_cast<const char*>(data), size);
      return;
    }
    require(size <= unread_.size());
    std::memcpy(data, unread_.data(), size);
    unread_.remove_prefix(size);
  }

  bool is_reading_ = false;
  std::string_view unread_;
  std::string written_;
};

}  // namespace tesela::predict
