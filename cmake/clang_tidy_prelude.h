// Read by clang-tidy alone, before each file. Clang instantiates C++20's constexpr vector while the
// element types of LibTorch 1.13 are still incomplete, so it is shown a vector without constexpr.
#ifdef __cplusplus
#include <string>
#undef _GLIBCXX20_CONSTEXPR
#define _GLIBCXX20_CONSTEXPR
#define __fill_a1 fill_bits  // <string> has declared this one as constexpr already.
#include <vector>
#undef __fill_a1
#undef _GLIBCXX20_CONSTEXPR
#define _GLIBCXX20_CONSTEXPR constexpr
#endif
