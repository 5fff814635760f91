// The life of open files: dropped handles, linked files that close by themselves, and locks across mounts.
#include <sys/resource.h>

#include <atomic>
#include <filesystem>
#include <slab5/slab5.hpp>
#include <thread>

#include "tests/support/expect.hpp"
#include "tests/support/in_child.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test {
namespace {

class OpenFiles : public testing::Test {
 protected:
  /// Room for one linked file, and for little of what edited ones hold.
  static constexpr Limits kSmall{.memory = 256 << 10};

  [[nodiscard]] File create(const std::string& name, FileOptions options = {}) const {
    options.durability = Durability::kill;
    return File::create(directory_ / name, options).value();
  }
  /// A file with links "0", "1" and so on, each to a dataset in a file of that name.
  [[nodiscard]] File create_with_links(int count, const FileOptions& options = {}) const {
    File main = create("main", options);
    for (int index = 0; index < count; ++index) {
      const std::string name = std::to_string(index);
      create(name).write("d", index).value();
      main.create_external_link(name, name, "d").value();
    }
    return main;
  }
  static Result<void> mark(const File& main, int index, int value) {
    SLAB5_TRY_ASSIGN(const Dataset dataset, main.dataset(std::to_string(index)));
    return dataset.set_attribute("mark", value);
  }
  static void run_together(const std::vector<std::function<void()>>& steps, int rounds) {
    std::vector<std::thread> threads;
    threads.reserve(steps.size());
    for (const auto& step : steps) {
      threads.emplace_back([&] {
        for (int round = 0; round < rounds; ++round) step();
      });
    }
    for (std::thread& thread : threads) thread.join();
  }

  const ScratchDirectory directory_;
};

TEST_F(OpenFiles, ADroppedHandleWhoseCommitFailsPrintsOneLine) {
  testing::internal::CaptureStderr();
  {
    const File dropped = create("two\nlines\x1b");
    const File closed = create("closed");
    const File sound = create("sound");
    std::filesystem::remove(dropped.name());
    std::filesystem::remove(closed.name());
    EXPECT_ERROR(closed.close(), ErrorCode::io);
  }
  const std::string text = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(text.starts_with("slab5: ")) << text;
  EXPECT_NE(text.find("lines"), std::string::npos) << text;
  EXPECT_EQ(text.find_first_of("\n\x1b"), text.size() - 1) << text;
}

TEST_F(OpenFiles, AHookReplacesThatLineAlsoForLinkedFiles) {
  std::vector<std::string> messages;
  testing::internal::CaptureStderr();
  {
    const File main =
        create_with_links(1, {.on_close_error = [&](const Error& error) { messages.emplace_back(error.message()); }});
    ASSERT_OK(mark(main, 0, 1));
    std::filesystem::remove(directory_ / "0");
    std::filesystem::remove(directory_ / "main");
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  ASSERT_EQ(messages.size(), 2U);
  EXPECT_NE(messages[0].find("/main: "), std::string::npos);
  EXPECT_NE(messages[1].find("/0: "), std::string::npos);
}

TEST_F(OpenFiles, EditedLinkedFilesDoNotUseUpTheDescriptors) {
  constexpr int kCount = 100;
  ASSERT_OK(create_with_links(kCount).close());
  // The lower limit leaves less room than the files that stay open in any case would take.
  for (const int limit : {64, 20}) {
    ASSERT_TRUE(in_child([&] {
      const rlimit few{static_cast<rlim_t>(limit), static_cast<rlim_t>(limit)};
      const File main =
          File::open(directory_ / "main", {.mode = Mode::read_write, .durability = Durability::kill}).value();
      ::setrlimit(RLIMIT_NOFILE, &few);
      for (int index = 0; index < kCount; ++index) mark(main, index, limit).value();
      return main.close().has_value();
    }));
    for (int index = 0; index < kCount; ++index) {
      ASSERT_EQ(File::open(directory_ / std::to_string(index))->dataset("d")->attribute<int>("mark").value(), limit);
    }
  }
}

TEST_F(OpenFiles, TheFailedCommitOfALinkedFileThatClosedEarlyIsReported) {
  const File main = create_with_links(100, {.limits = kSmall});
  ASSERT_OK(mark(main, 0, 1));
  std::filesystem::remove(directory_ / "0");
  for (int index = 1; index < 100; ++index) ASSERT_OK(mark(main, index, 1));
  EXPECT_ERROR(main.flush(), ErrorCode::io, "/0: ");
  EXPECT_ERROR(main.close(), ErrorCode::io, "/0: ");
}

TEST_F(OpenFiles, ALinkedFileOpensAgainWhileAnotherThreadClosesIt) {
  constexpr int kCount = 40;
  const File main = create_with_links(kCount, {.limits = kSmall});
  const auto mark_all = [&] {
    for (int index = 0; index < kCount; ++index) EXPECT_OK(mark(main, index, index));
  };
  run_together({mark_all, mark_all, mark_all, [&] { EXPECT_OK(main.flush()); }}, 5);
  EXPECT_OK(main.close());
}

TEST_F(OpenFiles, AVirtualSourceBehindAMountDoesNotDeadlockWithACopy) {
  const std::vector<int> values(100, 1);
  for (const bool parent_is_older : {false, true}) {
    const File older = create("older", {.overwrite = true});
    const File newer = create("newer", {.overwrite = true});
    const File& parent = parent_is_older ? older : newer;
    const File& child = parent_is_older ? newer : older;
    const Dataset source = child.write("source", values).value();
    ASSERT_OK(parent.create_group("m"));
    ASSERT_OK(parent.mount("m", child));
    const Dataset view =
        parent
            .create_dataset<int>("view", {.shape = {100}, .virtual_mappings = {{.file = ".", .dataset = "/m/source"}}})
            .value();
    run_together(
        {[&] { EXPECT_EQ(view.read<std::vector<int>>().value(), values); }, [&] { EXPECT_OK(view.write(values)); },
         [&] { EXPECT_TRUE(copy_object(source, parent, "copy") && parent.remove("copy")); },
         [&] {
           EXPECT_TRUE(copy_object(view, child, "copy", {.null_outside_references = true}) && child.remove("copy"));
         }},
        200);
  }
}

TEST_F(OpenFiles, OfTwoOppositeMountsOneSucceeds) {
  for (int round = 0; round < 50; ++round) {
    const File one = File::create(std::make_shared<MemoryDriver>()).value();
    const File other = File::create(std::make_shared<MemoryDriver>()).value();
    const Group point = one.create_group("m").value();
    ASSERT_OK(other.create_group("m"));
    std::atomic<int> mounted = 0;
    run_together({[&] { mounted += one.mount("m", other) ? 1 : 0; }, [&] { mounted += other.mount("m", one) ? 1 : 0; },
                  [&] { EXPECT_OK(copy_object(point, other, "copy")); }},
                 1);
    ASSERT_EQ(mounted, 1);
  }
}

TEST_F(OpenFiles, OtherThreadsSeeNoTransactionHalfDone) {
  const File file = create("f");
  const Dataset pair = file.write("pair", std::vector{0, 0}).value();
  std::atomic<int> step = 0;
  const auto write = [&] {
    static_cast<void>(file.transaction([&]() -> Result<void> {
      const int value = ++step;
      SLAB5_TRY(pair.write(value, Hyperslab{.start = {0}}));
      std::this_thread::yield();
      if (value % 3 == 0) return Error(ErrorCode::cancelled, "given up");
      return pair.write(value, Hyperslab{.start = {1}});
    }));
  };
  const auto read = [&] {
    const auto values = pair.read<std::vector<int>>().value();
    EXPECT_EQ(values[0], values[1]);
  };
  run_together({write, write, read, [&] { file.flush().value(); }}, 200);
}

TEST_F(OpenFiles, TransactionsThatReadEachOthersFilesDoNotWaitForEver) {
  const std::array files{create("a"), create("b")};
  std::atomic<int> begun = 0;
  std::atomic<int> refused = 0;
  const auto read_other = [&](std::size_t own) {
    const Result<void> result = files[own].transaction([&] {
      for (++begun; begun < 2;) std::this_thread::yield();
      return files[1 - own].link_count();
    });
    if (!result && result.error().code() == ErrorCode::locked) ++refused;
  };
  run_together({[&] { read_other(0); }, [&] { read_other(1); }}, 1);
  EXPECT_EQ(refused, 1);
}

}  // namespace
}  // namespace slab5::test
