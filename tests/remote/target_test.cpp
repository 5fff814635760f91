// Where requests would go, and with what. Nothing here connects.
#include "remote/target.hpp"

#include <gtest/gtest.h>

#include "remote/curl.hpp"
#include "remote/url.hpp"

namespace slab5::internal {
namespace {

Result<Target> target_of(std::string_view name, const RemoteOptions& options, const std::string& region = "eu-west-1") {
  SLAB5_TRY(load_curl());
  RemoteSettings settings(options);
  settings.endpoint = options.endpoint;
  return Target::of(name, settings, region);
}

TEST(RemoteTarget, OfAnS3Url) {
  const auto url = [](std::string_view name, const std::string& region) {
    return target_of(name, {.anonymous = true}, region).value().url;
  };
  EXPECT_EQ(url("s3://data/a b/../c?.h5", "eu-west-1"), "https://data.s3.eu-west-1.amazonaws.com/a%20b/../c%3F.h5");
  EXPECT_EQ(url("s3://my.data/a.h5", "us-east-1"), "https://s3.us-east-1.amazonaws.com/my.data/a.h5");
  EXPECT_EQ(url("s3://data/a.h5", "cn-north-1"), "https://data.s3.cn-north-1.amazonaws.com.cn/a.h5");
  EXPECT_EQ(target_of("s3://data/a.h5", {.anonymous = true, .endpoint = "https://store.invalid:9000"})->url,
            "https://store.invalid:9000/data/a.h5");
  EXPECT_FALSE(target_of("s3://data/a.h5", {.anonymous = true}, "other.invalid/"));
  EXPECT_FALSE(target_of("s3://other.invalid#/a.h5", {.anonymous = true}));
}

TEST(RemoteTarget, KeepsABearerTokenToOneOriginAndToTls) {
  const RemoteOptions options{.anonymous = true, .bearer_token = "token"};
  EXPECT_EQ(target_of("http://one.invalid/a.h5", options).error().code(), ErrorCode::denied);
  const Target target = target_of("https://one.invalid/a.h5", options).value();
  EXPECT_EQ(target.redirected_to("https://one.invalid:443/b.h5")->bearer_token, "token");
  for (const char* other :
       {"https://two.invalid/a.h5", "https://one.invalid:444/a.h5", "https://one.invalid@two.invalid/"}) {
    EXPECT_EQ(target.redirected_to(other).value().bearer_token, "") << other;
  }
}

TEST(RemoteUrl, IsShownWithoutCredentials) {
  EXPECT_EQ(without_credentials("https://me:p@ss@host:8/a@b.h5?key=1#x"), "https://host:8/a@b.h5");
  EXPECT_EQ(without_credentials("s3://id:se/cret@bucket/a?.h5"), "s3://bucket/a?.h5");
  EXPECT_EQ(without_credentials("http://[::1]/a@b"), "http://[::1]/a@b");
  EXPECT_EQ(without_credentials("me:p@a?.h5"), "me:p@a?.h5");
}

TEST(RemoteUrl, LeadsOnlyIntoItsTree) {
  const auto located = [](std::string_view name) {
    return locate_in_tree("https://host/t/top.h5?key=1", "https://host/t/a%20b/one.h5", name).value_or("denied");
  };
  EXPECT_EQ(located("two?.h5"), "https://host/t/a%20b/two%3F.h5");
  EXPECT_EQ(located("/home/me/two.h5"), "https://host/t/a%20b/two.h5");
  EXPECT_EQ(located("../top.h5"), "https://host/t/top.h5?key=1");
  for (const char* name : {"../../x.h5", "..", "../../t/x.h5", "https://host/tt/x.h5", "https://host:1/t/x.h5",
                           "http://host/t/x.h5", "https://host/t/%2e%2e/x.h5", "s3://host/t/x.h5", "file:///t/x.h5"}) {
    EXPECT_EQ(located(name), "denied") << name;
  }
}

}  // namespace
}  // namespace slab5::internal
