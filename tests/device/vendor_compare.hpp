// Compares declarations by what reaches the machine: sizes, offsets, and the kinds of arguments.
#pragma once

#include <cstddef>
#include <type_traits>

// One of gridci's structs is the vendor's only once a STRUCT has said so.
template <class Ours, class Theirs>
constexpr bool is_twin = false;

template <class T>
constexpr bool is_word = std::is_integral_v<T> || std::is_enum_v<T>;

template <class Ours, class Theirs>
constexpr bool is_alike()
{
    using A = std::remove_cv_t<Ours>;
    using B = std::remove_cv_t<Theirs>;
    if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>) {
        using ToA = std::remove_cv_t<std::remove_pointer_t<A>>;
        using ToB = std::remove_cv_t<std::remove_pointer_t<B>>;
        return std::is_void_v<ToA> || std::is_void_v<ToB> || is_alike<ToA, ToB>();
    } else if constexpr (is_word<A> && (is_word<B> || std::is_pointer_v<B>)) {
        return sizeof(A) == sizeof(B); // a device's pointer is held as a number
    } else {
        return std::is_same_v<A, B> || is_twin<A, B>;
    }
}

template <class R, class... P, class S, class... Q>
constexpr bool is_same_call(R (*)(P...), S (*)(Q...))
{
    if constexpr (sizeof...(P) == sizeof...(Q))
        return is_alike<R, S>() && (is_alike<P, Q>() && ...);
    return false;
}

#define FUNCTION(ours, theirs)                                                                     \
    static_assert(is_same_call(decltype(ours){}, decltype(&theirs){}), #theirs)
#define CONSTANT(ours, theirs) static_assert((long long)(ours) == (long long)(theirs), #ours)
#define STRUCT(ours, theirs)                                                                       \
    template <>                                                                                    \
    constexpr bool is_twin<ours, theirs> = true;                                                   \
    static_assert(sizeof(ours) == sizeof(theirs), #ours)
#define MEMBER(ours, member, theirs, their_member)                                                 \
    static_assert(offsetof(ours, member) == offsetof(theirs, their_member) &&                      \
                      sizeof(ours::member) == sizeof(theirs::their_member),                        \
                  #member)
