// Read by clang-tidy alone, before each file. Clang instantiates C++20's constexpr vector while the
// element types of LibTorch 1.13 are still incomplete, so it is shown a vector without constexpr.
#include <string>
#undef _GLIBCXX20_CONSTEXPR
#define _GLIBCXX20_CONSTEXPR
#include <vector>
#undef _GLIBCXX20_CONSTEXPR
#define _GLIBCXX20_CONSTEXPR constexpr
