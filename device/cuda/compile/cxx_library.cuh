// Provides <type_traits>, <limits> and the like under NVRTC, from the toolkit's libcu++.
#pragma once

#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace std
{
using namespace ::cuda::std;

template <class T>
constexpr const T &min(const T &a, const T &b)
{
    return b < a ? b : a;
}
template <class T>
constexpr const T &max(const T &a, const T &b)
{
    return a < b ? b : a;
}
} // namespace std
