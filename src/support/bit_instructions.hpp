#pragma once

// Plain x86-64 is slow to count leading zeros and to shift by a variable, which is most of what packet headers take.
namespace pelwave::detail {

template <typename Work>
[[gnu::flatten, gnu::noinline]] auto inlined_for_any_processor(Work work) {
    return work();
}

#ifdef __x86_64__
/// Every processor with BMI2 has the others too.
template <typename Work>
[[gnu::flatten, gnu::target("bmi,bmi2,lzcnt,movbe")]] auto inlined_for_bmi2(Work work) {
    return work();
}
#endif

/// Returns `work()`, with all that it calls inlined, and built for BMI2 if this processor has it.
template <typename Work>
auto with_bit_instructions(Work work) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi2")) return inlined_for_bmi2(work);
#endif
    return inlined_for_any_processor(work);
}

}  // namespace pelwave::detail
