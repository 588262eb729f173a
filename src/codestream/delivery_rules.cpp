#include "codestream/delivery_rules.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace pelwave {

using namespace detail;

namespace {

class DeliveryRules : public ProfileCheck {
public:
    DeliveryRules(const FileInfo& file, std::optional<double> fps) : file_(file), fps_(fps) {}

    void check_cinema(bool is_4k) {
        profile = is_4k ? "dci-4k" : "dci-2k";
        checker_ = "libdcp";
        const std::size_t scale = is_4k ? 2 : 1;
        const int levels = is_4k ? 6 : 5;
        refuse(file_.container != Container::bare, "boxes around a codestream");
        refuse(is_4k && file_.extent.width <= 2048, "dci-4k at 2048 or fewer columns");
        refuse(is_larger_than({2048 * scale, 1080 * scale}), "{} above {}x{}", profile, 2048 * scale, 1080 * scale);
        refuse(file_.components != std::vector(3, ComponentInfo{file_.extent, 12}),
               "any but three components of 12 bits");
        refuse(file_.reversible || !file_.colour_transform, "any transforms but the ICT and the 9/7");
        refuse(file_.levels != levels, "{} wavelet levels in {}, which has {}", file_.levels, profile, levels);
        refuse(file_.guard_bits != static_cast<int>(scale), "{} guard bits in {}", file_.guard_bits, profile);
        refuse(file_.tiles != 1, "tiles");
        refuse(file_.tile_parts != 3 * scale, "{} tile-parts in {}, which has {}", file_.tile_parts, profile,
               3 * scale);
        refuse(file_.changes_order != is_4k, "{} {} POC", profile, is_4k ? "without" : "with");
        refuse(file_.sop, "SOP");
        refuse(file_.eph, "EPH");
        refuse(file_.plt, "PLT");
        refuse(file_.largest_tile_part > cinema_bytes(most_component_megabits, fps_), "a component above {} Mbit/s",
               most_component_megabits);
        check_part1_layout();
        if (file_.bytes > 0) std::ranges::move(cinema_size_faults(file_.bytes, fps_), std::back_inserter(broken_rules));
    }

    /// The kinds count 2K, 4K and 8K, and then the same lossless.
    void check_imf(int kind) {
        const int size = kind % 3, main_level = file_.capabilities & 15, sublevel = file_.capabilities >> 4 & 15;
        const bool is_lossless = kind >= 3;
        profile = fmt::format("imf-{}k{}", 2 << size, is_lossless ? "-lossless" : "");
        const Extent largest{2048U << size, 1556U << size};
        checker_ = "Photon";
        refuse(main_level == 0, "main level 0");
        refuse(main_level > 6 + 2 * size, "main levels above {} in {}", 6 + 2 * size, profile);
        refuse(!is_lossless && sublevel == 0, "lossy coding at sublevel 0, which has no cap on its bytes");
        refuse(sublevel > (is_lossless ? 0 : highest_imf_sublevel(main_level)), "sublevel {} at main level {}",
               sublevel, main_level);
        refuse(is_larger_than(largest), "{} above {}x{}", profile, largest.width, largest.height);
        refuse(size > 0 && file_.extent.width <= largest.width / 2, "{} at {} or fewer columns", profile,
               largest.width / 2);

        checker_ = "T.800";
        refuse(file_.reversible != is_lossless, "the {} wavelet in {}", file_.reversible ? "5/3" : "9/7", profile);
        refuse(file_.levels < 1 || file_.levels > 5 + size, "{} wavelet levels in {}", file_.levels, profile);
        refuse(file_.tiles != 1 && !is_lossless, "tiles in {}", profile);
        check_imf_components(3);
        check_part1_layout();
        if (!fps_) return;
        double samples = 0;
        for (const ComponentInfo& component : file_.components)
            samples += static_cast<double>(component.extent.pixels());
        refuse(main_level > 0 && main_level <= std::ssize(imf_megasamples) &&
                   samples * *fps_ > 1e6 * imf_megasamples.at(main_level - 1),
               "so many samples a second at main level {}", main_level);
        refuse(sublevel > 0 && file_.bytes > imf_frame_bytes(sublevel, *fps_), "a frame above sublevel {}", sublevel);
    }

    void check_imf_ht() {
        profile = file_.reversible ? "imf-ht-lossless" : "imf-ht";
        checker_ = "Photon";
        const Extent& block = file_.block;
        refuse(file_.tiles != 1 || file_.origin != Point(), "tiles, or a picture off the origin");
        refuse(
            file_.coder != BlockCoder::ht || file_.block_style != block_style::ht || file_.ht_capabilities >> 12 != 0,
            "any but plain HT blocks");
        refuse(file_.order != Progression::rpcl, "the order {} in HTJ2K, which has RPCL", to_string(file_.order));
        refuse(file_.levels < 1 || file_.levels > most_imf_ht_levels(file_.extent), "{} wavelet levels at this size",
               file_.levels);
        refuse(block.width < 32 || block.width > 128 || block.height < 32 || block.height > 64, "blocks of {}x{}",
               block.width, block.height);
        check_imf_components(4);
        check_packets();
        const int planes =
            most_imf_ht_planes(file_.components[0].bits, file_.reversible, file_.colour_transform, file_.levels);
        refuse((file_.ht_capabilities & 31) + 8 > planes, "a magnitude bound above {} bit-planes", planes);
    }

private:
    template <typename... Arguments>
    void refuse(bool is_broken, fmt::format_string<Arguments...> what, Arguments&&... arguments) {
        if (is_broken)
            broken_rules.push_back(checker_ + " refuses " + fmt::format(what, std::forward<Arguments>(arguments)...));
    }

    [[nodiscard]] bool is_larger_than(Extent largest) const {
        return file_.extent.width > largest.width || file_.extent.height > largest.height;
    }

    void check_packets() {
        std::vector precincts(file_.levels + 1, Extent{256, 256});
        precincts[0] = {128, 128};
        refuse(file_.precincts != precincts, "any precincts but 128x128, and 256x256 above the lowest");
        refuse(file_.layers != 1, "quality layers");
    }

    void check_part1_layout() {
        refuse(file_.origin != Point(), "a picture off the origin");
        refuse(file_.block != Extent{32, 32} || file_.block_style != 0, "any but plain blocks of 32x32");
        refuse(file_.order != Progression::cprl, "the order {} in {}, which has CPRL", to_string(file_.order), profile);
        refuse(!file_.tlm, "a codestream without TLM");
        check_packets();
    }

    void check_imf_components(std::size_t most) {
        const std::vector<ComponentInfo>& all = file_.components;
        const auto has_odd_samples = [&](const ComponentInfo& one) {
            return one.is_signed || one.bits < 8 || one.bits > 16 || one.bits != all[0].bits;
        };
        const auto is_too_sparse = [](const ComponentInfo& one) {
            return one.subsampling.width > 2 || one.subsampling.height > 1;
        };
        refuse(all.size() > most, "more than {} components", most);
        refuse(std::ranges::any_of(all, has_odd_samples), "any but unsigned samples of one depth from 8 to 16 bits");
        refuse(std::ranges::any_of(all, is_too_sparse), "any sampling but 4:4:4 and 4:2:2");
    }

    const FileInfo& file_;
    std::optional<double> fps_;
    std::string checker_;
};

}  // namespace

std::vector<std::string> detail::cinema_size_faults(std::uint64_t bytes, std::optional<double> fps) {
    constexpr int clairmeta_megabits = 245;
    if (bytes < least_cinema_bytes)
        return {fmt::format("DCP-o-matic codes a frame of under {} bytes again, with noise", least_cinema_bytes)};
    if (bytes > cinema_bytes(most_cinema_megabits, fps))
        return {fmt::format("libdcp refuses a frame above {} Mbit/s", most_cinema_megabits)};
    if (bytes <= cinema_bytes(usual_cinema_megabits, fps)) return {};
    std::vector faults{fmt::format("libdcp warns of a frame above {} Mbit/s", usual_cinema_megabits)};
    if (bytes > cinema_bytes(clairmeta_megabits, fps))
        faults.push_back(fmt::format("ClairMeta warns of a frame above {} Mbit/s", clairmeta_megabits));
    return faults;
}

ProfileCheck check_profile(const FileInfo& file, std::optional<double> fps, bool is_in_imf_track) {
    DeliveryRules rules(file, fps);
    if (!file.file_format.empty()) return {};
    if (file.capabilities == 3 || file.capabilities == 4) {
        rules.check_cinema(file.capabilities == 4);
    } else if (is_imf_profile(file.capabilities)) {
        rules.check_imf((file.capabilities >> 8) - 4);
    } else if (file.coder != BlockCoder::mq) {
        rules.check_imf_ht();
        if (!is_in_imf_track && !rules.broken_rules.empty()) return {};
    }
    return {std::move(rules.profile), std::move(rules.broken_rules)};
}

}  // namespace pelwave
