#include "core/document.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/text.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string reread(const std::string& text) {
  return to_yaml(parse_document(text, "s.yaml", ""));
}

std::string refusal(const std::string& text) {
  return test::input_error([&] { reread(text); });
}

TEST(Document, ABlankValueIsRefusedWithItsLineAndKey) {
  for (const auto& [text, start] : std::vector<std::pair<std::string, std::string>>{
           {"a:\n  b: 1\n  scale:\n\nc: 2", "s.yaml:3: a.scale: the value is blank"},
           {"a: 1\nb:  # later\n", "s.yaml:2: b: "},
           {"a: 1\nb: {c: , d: 1}", "s.yaml:2: b.c: "},
           {"a: 1\nb: {c}", "s.yaml:2: b.c: "},
           {"a: 1\nb: ~", "s.yaml:2: b: "},
           {"a: 1\nb: null", "s.yaml:2: b: "},
           {"a: 1\nb: [1, , 2]", "s.yaml:2: b.1: "},
           {"a:\n  - 1\n  - # none\n\n  - 2", "s.yaml:3: a.1: "},
           {"a:\n  - 1\n  -\nb: 2", "s.yaml:3: a.1: "},
           {"a:\n  - 1\n  - null\nb: 2", "s.yaml:3: a.1: "},
           {std::string("a: 1\nb: 2\0", 10), "s.yaml:2: this line holds a zero byte"}})
    EXPECT_THAT(refusal(text), StartsWith(start));
  EXPECT_EQ(reread("a: {}\nb: []\nc: 'null'"), "a: {}\nb: []\nc: \"null\"\n");
}

TEST(Document, NoValueOfAnExampleCanBeLeftBlank) {
  const auto lines = split(reread(test::content(test::source("examples/heating.yaml"))), '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::size_t colon = lines[i].find(": ");
    if (colon == std::string::npos) continue;
    auto changed = lines;
    changed[i].resize(colon + 1);
    EXPECT_THAT(refusal(join(changed, "\n")), StartsWith(fmt::format("s.yaml:{}: ", i + 1)));
  }
}

TEST(Document, AnOverrideRemovesAKeyByNullButHoldsNoBlank) {
  Node document = parse_document("a: {b: 1, c: 2}", "s.yaml", "");
  apply_override(document, "a.b=null");
  EXPECT_EQ(to_yaml(document), "a:\n  c: 2\n");
  EXPECT_THAT(test::input_error([&] { apply_override(document, "a={b: , c: 1}"); }),
              StartsWith("--set: b: the value is blank"));
}

TEST(Document, TheMergeKeyTakesWhatAMapAndItsEarlierSourcesLack) {
  const std::string anchors = "p: &p {a: 1, b: 2}\nq: &q {<<: *p, b: 3, c: 4}\n";
  const std::string plain = "p: {a: 1, b: 2}\nq: {a: 1, b: 3, c: 4}\n";
  for (const auto& [merging, merged] : std::vector<std::pair<std::string, std::string>>{
           {"r:\n  <<: *p", "r: {a: 1, b: 2}"},
           {"r: {A: 5, <<: *p, d: 6}", "r: {A: 5, b: 2, d: 6}"},
           {"r: {<<: [*p, *q]}", "r: {a: 1, b: 2, c: 4}"},
           {"r: {<<: [*q, *p], c: {<<: *p}}", "r: {a: 1, b: 3, c: {a: 1, b: 2}}"},
           {"<<: {r: 1}", "r: 1"}})
    EXPECT_EQ(reread(anchors + merging), reread(plain + merged));
  EXPECT_EQ(reread(reread("'<<': {a: 1}")), "\"<<\":\n  a: 1\n");
  EXPECT_THAT(refusal("a: 1\nb: {<<: 2}"), StartsWith("s.yaml:2: << merges a map"));
  EXPECT_THAT(refusal(anchors + "r: {<<: [*p, 1]}"), StartsWith("s.yaml:3: << merges a map"));
}

TEST(Document, MergesCannotLoopOrMultiply) {
  EXPECT_THAT(refusal("a: &x {<<: *x}"), HasSubstr("a study may nest"));
  std::string doubling = "a0: &a0 {x: 1}\n";
  for (int i = 1; i < 25; ++i)
    doubling += fmt::format("a{0}: &a{0} {{l: {{<<: *a{1}}}, r: {{<<: *a{1}}}}}\n", i, i - 1);
  EXPECT_THAT(refusal(doubling), HasSubstr("500000 values"));
}

}  // namespace
}  // namespace fluxloop
