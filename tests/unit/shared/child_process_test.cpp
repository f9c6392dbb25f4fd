#include "shared/platform/child_process.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "shared/base/error.hpp"
#include "shared/platform/files.hpp"

namespace stint {
namespace {

class ChildScript : public testing::Test {
 protected:
  ~ChildScript() override { remove_tree(folder_); }

  Path script(const std::string& text) {
    Path file = folder_ / std::to_string(++count_);
    replace_file(file, "#!/bin/sh\n" + text + "\n", Durability::unflushed);
    std::filesystem::permissions(file, std::filesystem::perms::owner_all);
    return file;
  }

  Path folder_ = make_temporary_folder();
  int count_ = 0;
};

TEST_F(ChildScript, EchoesLinesThatNoPipeHoldsInTheirOrder) {
  ChildProcess child(script("exec cat"));
  const std::string line(3 * mib, 'x');
  for (const auto& each : {line, std::string(), line + 'y'}) child.send(each);
  EXPECT_TRUE(child.receive(1min) == line);
  EXPECT_EQ(child.receive(1min), "");
  EXPECT_TRUE(child.receive(1min) == line + 'y');
  EXPECT_EQ(child.receive(0s), std::nullopt);
  EXPECT_FALSE(child.hung_up());
}

TEST_F(ChildScript, GetsEachShortLineWithoutACallToReceive) {
  ChildProcess child(script("read a; read b; exit $((a + b))"));
  child.send("3");
  child.send("4");
  EXPECT_EQ(child.ending(1min), "exited with status 7");
}

TEST_F(ChildScript, IsNotTakenForKilledWhenItExitsWithNine) {
  ChildProcess exits(script("pwd -P; exit 9"), folder_);
  EXPECT_EQ(exits.receive(1min), to_text(real_path(folder_)));
  EXPECT_EQ(exits.receive(1min), std::nullopt);
  EXPECT_TRUE(exits.hung_up());
  EXPECT_EQ(exits.ending(1min), "exited with status 9");

  ChildProcess killed(script("exec cat"));
  killed.kill();
  EXPECT_EQ(killed.ending(1min), "was killed by signal 9");
}

TEST_F(ChildScript, InheritsNothingOfAnotherChilds) {
  const Path lists = script("echo $(ls /proc/self/fd); exec cat");
  ChildProcess first(lists);
  ChildProcess second(lists);
  const auto descriptors = first.receive(1min);
  ASSERT_TRUE(descriptors);
  EXPECT_EQ(second.receive(1min), descriptors);
}

TEST_F(ChildScript, ThatCannotStartIsAnErrorWithItsCause) {
  using testing::AllOf, testing::HasSubstr, testing::ThrowsMessage;
  EXPECT_THAT([&] { ChildProcess child(folder_ / "missing"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("No such file"), HasSubstr("together in one folder"))));
  EXPECT_THAT([&] { ChildProcess child(script("exit"), folder_ / "nowhere"); },
              ThrowsMessage<Error>(HasSubstr("nowhere: No such file")));
}

}  // namespace
}  // namespace stint
