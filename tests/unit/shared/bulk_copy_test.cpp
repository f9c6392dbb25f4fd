#include "shared/journal/bulk/copy.hpp"

#include <gtest/gtest.h>

#include <future>
#include <numeric>
#include <vector>

namespace stint::journal {
namespace {

TEST(BulkCopy, GivesEveryByteAndNoMoreToCallersOnSeveralThreads) {
  const auto wrong_copies = [](ReadBy reader) {
    int wrong = 0;
    std::uint32_t first = 0;
    for (const std::size_t count : {1, 7, 16, 130, 100'003, 262'144, 300'001, 262'144, 262'144}) {
      std::vector<std::uint32_t> from(count + 2);
      std::iota(from.begin(), from.end(), ++first);
      std::vector<std::uint32_t> to(count + 2);
      copy_on_several_threads(&to[1], &from[1], 4 * count, 1 + first % 7, reader);
      from.front() = from.back() = 0;
      wrong += to == from ? 0 : 1;
    }
    return wrong;
  };
  auto other = std::async(std::launch::async, wrong_copies, ReadBy::device);
  EXPECT_EQ(wrong_copies(ReadBy::host), 0);
  EXPECT_EQ(other.get(), 0);
}

}  // namespace
}  // namespace stint::journal
