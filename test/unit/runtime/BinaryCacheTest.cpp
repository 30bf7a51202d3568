#include "runtime/device/BinaryCache.h"
#include <fstream>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

using namespace kfe::runtime;
namespace fs = std::filesystem;

namespace {

class BinaryCacheTest : public testing::Test {
protected:
  void TearDown() override { fs::remove_all(Directory); }
  fs::path onlyEntry() const { return *fs::directory_iterator(Directory); }

  fs::path Directory =
      testing::TempDir() + "kfe-cache-" + std::to_string(getpid());
  BinaryCache Cache{Directory, 2500};
  std::string Binary = std::string(1000, 'b');
};

TEST_F(BinaryCacheTest, IsKeyedAndPrivate) {
  Cache.store("driver 1", Binary);
  EXPECT_EQ(Cache.load("driver 1"), Binary);
  EXPECT_FALSE(Cache.load("driver 2"));
  EXPECT_EQ(fs::status(Directory).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(onlyEntry()).permissions(), fs::perms(0644));
  fs::permissions(onlyEntry(), fs::perms(0666));
  EXPECT_FALSE(Cache.load("driver 1"));
}

TEST_F(BinaryCacheTest, IgnoresDamagedEntries) {
  for (uint64_t Size : {0, 10, 500}) {
    Cache.store("key", Binary);
    fs::resize_file(onlyEntry(), Size);
    EXPECT_FALSE(Cache.load("key"));
  }
  Cache.store("key", Binary);
  std::fstream(onlyEntry()).seekp(700).put('x');
  EXPECT_FALSE(Cache.load("key"));
}

TEST_F(BinaryCacheTest, DropsTheLeastRecentlyUsedOfItsOwnFiles) {
  Cache.store("first", Binary);
  Cache.store("second", Binary);
  std::ofstream(Directory / "notes") << Binary << Binary << Binary;
  for (const fs::directory_entry &File : fs::directory_iterator(Directory))
    fs::last_write_time(File, File.last_write_time() - std::chrono::hours(1));
  ASSERT_TRUE(Cache.load("first"));
  Cache.store("third", Binary);
  EXPECT_TRUE(Cache.load("first"));
  EXPECT_FALSE(Cache.load("second"));
  EXPECT_TRUE(fs::exists(Directory / "notes"));
}

TEST_F(BinaryCacheTest, SurvivesADiskThatTakesNothing) {
  rlimit Usual, Tiny;
  getrlimit(RLIMIT_FSIZE, &Usual);
  Tiny = {100, Usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &Tiny);
  Cache.store("key", Binary);
  setrlimit(RLIMIT_FSIZE, &Usual);
  EXPECT_TRUE(fs::is_empty(Directory));

  BinaryCache Nowhere("/dev/null/kfe");
  Nowhere.store("key", Binary);
  EXPECT_FALSE(Nowhere.load("key"));
}

TEST_F(BinaryCacheTest, ReadersSeeWholeEntriesWhileOthersWrite) {
  Cache.store("key", "0000");
  std::vector<std::jthread> Writers;
  for (char Digit : {'1', '2', '3'})
    Writers.emplace_back([this, Digit] {
      for (int Round = 0; Round < 50; ++Round) {
        Cache.store("key", std::string(4, Digit));
        std::string Seen = Cache.load("key").value_or("missing");
        EXPECT_EQ(Seen, std::string(4, Seen[0]));
      }
    });
}

} // namespace
