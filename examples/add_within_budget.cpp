// Two float pictures that do not fit a memory budget are added as halves, as fixed point, and streamed.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <vector>

#include <pelwave/pelwave.hpp>

namespace {

bool every_half_comes_back_from_floats(const pelwave::Device& gpu) {
    std::vector<std::uint16_t> halves(65536);
    std::iota(halves.begin(), halves.end(), 0);
    std::vector<std::uint16_t> back(halves.size());
    const pelwave::Image floats =
        pelwave::upload(gpu, pelwave::view(halves, {256, 256}).as(pelwave::r16f), {.format = pelwave::r32f});
    pelwave::download(floats, pelwave::view(back, {256, 256}).as(pelwave::r16f));
    return back == halves;
}

}  // namespace

int main() try {
    const pelwave::Extent size{1024, 512};
    std::vector<float> a(size.pixels());
    std::vector<float> b(size.pixels());
    std::vector<float> sum(size.pixels());
    for (std::size_t i = 0; i < a.size(); ++i) {
        a[i] = std::sin(static_cast<float>(i));
        b[i] = std::cos(static_cast<float>(i) / 999);
    }
    bool all_right = true;
    const auto report = [&](const char* way, const pelwave::Device& gpu, float allowed_error) {
        float error = 0;
        for (std::size_t i = 0; i < sum.size(); ++i) error = std::max(error, std::abs(sum[i] - (a[i] + b[i])));
        const pelwave::MemoryUse use = gpu.memory_use();
        std::cout << way << ": error " << error << ", " << use.most_held << " of " << use.budget << " bytes held\n";
        all_right &= error <= allowed_error && use.most_held <= use.budget;
        std::ranges::fill(sum, 0);
    };

    // As floats, the two and their sum would take 6 MiB.
    const pelwave::Device gpu = pelwave::Device::best({.memory_budget = 7 << 19});
    const auto add_as = [&](const pelwave::Format& format, const pelwave::Format& sum_format) {
        const pelwave::Image first = pelwave::upload(gpu, pelwave::view(a, size), {.format = format});
        const pelwave::Image second = pelwave::upload(gpu, pelwave::view(b, size), {.format = format});
        pelwave::download(pelwave::add(first, second, sum_format), pelwave::view(sum, size));
    };
    add_as(pelwave::r16f, pelwave::r16f);
    report("half", gpu, 1e-3F);
    add_as(pelwave::Format::fitted_to({-1, 1}), pelwave::Format::fitted_to({-2, 2}));
    report("fixed point", gpu, 7e-5F);

    const pelwave::Device small = pelwave::Device::best({.memory_budget = 1 << 19});
    pelwave::combine(small, pelwave::Arithmetic::add, pelwave::view(a, size), pelwave::view(b, size),
                     pelwave::view(sum, size));
    report("streamed", small, 0);
    return all_right && every_half_comes_back_from_floats(gpu) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
