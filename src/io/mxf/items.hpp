#pragma once

#include <cstdint>
#include <string_view>

// The items of the header metadata and the index (SMPTE ST 377-1 and ST 422).
namespace pelwave::detail::mxf {

/// A set names its items by tags, and the file's primer gives the label of each. The tags below 0x8000 are the same in
/// all files. The others are our choice, and are only written.
struct Item {
    std::uint16_t tag;
    /// Without the 01.01.01 that starts them all.
    std::string_view label;
};

namespace item {

constexpr Item instance{0x3C0A, "01.01011502"};

// The preface, the identification and the content storage.
constexpr Item last_modified{0x3B02, "02.07020110.0204"}, content_storage{0x3B03, "02.06010104.0201"},
    version{0x3B05, "02.03010201.05"}, identifications{0x3B06, "02.06010104.0604"},
    object_model_version{0x3B07, "02.03010201.04"}, primary_package{0x3B08, "04.06010104.0108"},
    operational_pattern{0x3B09, "05.01020203"}, essence_containers{0x3B0A, "05.01020210.0201"},
    descriptive_schemes{0x3B0B, "05.01020210.0202"};
constexpr Item company_name{0x3C01, "02.05200701.0201"}, product_name{0x3C02, "02.05200701.0301"},
    version_string{0x3C04, "02.05200701.0501"}, product_id{0x3C05, "02.05200701.07"},
    modification_date{0x3C06, "02.07020110.0203"}, generation{0x3C09, "02.05200701.01"};
constexpr Item packages{0x1901, "02.06010104.0501"}, essence_data{0x1902, "02.06010104.0502"},
    linked_package{0x2701, "02.06010106.01"};

// Packages, their tracks, and what those play.
constexpr Item package_id{0x4401, "01.01011510"}, tracks{0x4403, "02.06010104.0605"},
    package_modified{0x4404, "02.07020110.0205"}, package_created{0x4405, "02.07020110.0103"},
    descriptor{0x4701, "02.06010104.0203"};
constexpr Item track_id{0x4801, "02.01070101"}, sequence{0x4803, "02.06010104.0204"},
    track_number{0x4804, "02.01040103"}, edit_rate{0x4B01, "02.05300405"}, origin{0x4B02, "02.07020103.0103"};
constexpr Item data_definition{0x0201, "02.04070100"}, duration{0x0202, "02.07020201.0103"},
    components{0x1001, "02.06010104.0609"}, source_package{0x1101, "02.06010103.01"},
    source_track{0x1102, "02.06010103.02"}, start_position{0x1201, "02.07020103.0104"},
    start_timecode{0x1501, "02.07020103.0105"}, timecode_base{0x1502, "02.04040101.0206"},
    drop_frame{0x1503, "01.04040101.05"};

// Descriptors of pictures.
constexpr Item sample_rate{0x3001, "01.04060101"}, container_duration{0x3002, "01.04060102"},
    essence_container{0x3004, "02.06010104.0102"}, linked_track{0x3006, "05.06010103.05"},
    picture_coding{0x3201, "02.04010601"}, stored_height{0x3202, "01.04010502.01"},
    stored_width{0x3203, "01.04010502.02"}, frame_layout{0x320C, "01.04010301.04"},
    video_line_map{0x320D, "02.04010302.05"}, aspect_ratio{0x320E, "01.04010101.01"},
    transfer{0x3210, "02.04010201.01010200"}, field_dominance{0x3212, "02.04010301.06"},
    primaries{0x3219, "09.04010201.01060100"}, coding_equations{0x321A, "02.04010201.01030100"},
    sub_descriptors{0xFFFF, "09.06010104.0610"};
constexpr Item component_depth{0x3301, "02.04010503.0a"}, horizontal_subsampling{0x3302, "01.04010501.05"},
    colour_siting{0x3303, "01.04010501.06"}, black_level{0x3304, "01.04010503.03"},
    white_level{0x3305, "01.04010503.04"}, colour_range{0x3306, "02.04010503.05"},
    vertical_subsampling{0x3308, "02.04010501.10"};
constexpr Item pixel_layout{0x3401, "02.04010503.06"}, scanning_direction{0x3405, "05.04010404.01"},
    greatest_code{0x3406, "05.04010503.0b"}, least_code{0x3407, "05.04010503.0c"};

// The sub-descriptor of JPEG 2000, which repeats the main header.
constexpr Item rsiz{0xFFFE, "0a.04010603.01"};
/// Xsiz, Ysiz, XOsiz, YOsiz, XTsiz, YTsiz, XTOsiz and YTOsiz.
constexpr Item grid[] = {{0xFFFD, "0a.04010603.02"}, {0xFFFC, "0a.04010603.03"}, {0xFFFB, "0a.04010603.04"},
                         {0xFFFA, "0a.04010603.05"}, {0xFFF9, "0a.04010603.06"}, {0xFFF8, "0a.04010603.07"},
                         {0xFFF7, "0a.04010603.08"}, {0xFFF6, "0a.04010603.09"}};
constexpr Item csiz{0xFFF5, "0a.04010603.0a"}, component_sizes{0xFFF4, "0a.04010603.0b"},
    coding_style{0xFFF3, "0a.04010603.0c"}, quantisation{0xFFF2, "0a.04010603.0d"},
    component_layout{0xFFF1, "0e.04010603.0e"}, extended_capabilities{0xFFF0, "0e.04010603.0f"};

// Index segments.
constexpr Item edit_unit_bytes{0x3F05, "04.04060201"}, index_stream{0x3F06, "04.01030405"},
    body_stream{0x3F07, "04.01030404"}, slice_count{0x3F08, "04.04040401.01"}, delta_entries{0x3F09, "05.04040401.06"},
    index_entries{0x3F0A, "05.04040402.05"}, index_rate{0x3F0B, "05.05300406"}, index_start{0x3F0C, "05.07020103.010a"},
    index_duration{0x3F0D, "05.07020201.0102"}, position_count{0x3F0E, "05.04040401.07"};
constexpr Item of_index[] = {edit_unit_bytes, index_stream, body_stream, slice_count,    delta_entries,
                             index_entries,   index_rate,   index_start, index_duration, position_count};

}  // namespace item

/// Values of `item::frame_layout`.
constexpr std::uint64_t full_frame = 0, separate_fields = 1, mixed_fields = 3, segmented_frame = 4;

}  // namespace pelwave::detail::mxf
