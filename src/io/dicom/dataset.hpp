#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/stream.hpp>

// What the library asks of DCMTK. Loading that takes longer than many commands, so it lies in a module of its own,
// which is opened for the first DICOM file and calls nothing of the library's.
namespace pelwave::detail::dicom {

/// The group in the high half, and the element in the low one.
using Tag = std::uint32_t;

constexpr Tag transfer_syntax_uid = 0x0002'0010, sop_class_uid = 0x0008'0016, sop_instance_uid = 0x0008'0018,
              modality = 0x0008'0060, slice_thickness = 0x0018'0050, spacing_between_slices = 0x0018'0088,
              series_instance_uid = 0x0020'000E, instance_number = 0x0020'0013, image_position = 0x0020'0032,
              image_orientation = 0x0020'0037, plane_position_sequence = 0x0020'9113,
              plane_orientation_sequence = 0x0020'9116, dimension_organization_type = 0x0020'9311,
              samples_per_pixel = 0x0028'0002, photometric_interpretation = 0x0028'0004,
              planar_configuration = 0x0028'0006, number_of_frames = 0x0028'0008, rows = 0x0028'0010,
              columns = 0x0028'0011, pixel_spacing = 0x0028'0030, bits_allocated = 0x0028'0100,
              bits_stored = 0x0028'0101, high_bit = 0x0028'0102, pixel_representation = 0x0028'0103,
              rescale_intercept = 0x0028'1052, rescale_slope = 0x0028'1053, icc_profile = 0x0028'2000,
              pixel_measures_sequence = 0x0028'9110, pixel_value_transformation_sequence = 0x0028'9145,
              total_pixel_matrix_columns = 0x0048'0006, total_pixel_matrix_rows = 0x0048'0007,
              optical_path_sequence = 0x0048'0105, shared_functional_groups = 0x5200'9229,
              per_frame_functional_groups = 0x5200'9230, pixel_data = 0x7FE0'0010;

constexpr std::size_t preamble_bytes = 128;

constexpr std::string_view implicit_little_endian = "1.2.840.10008.1.2", explicit_little_endian = "1.2.840.10008.1.2.1",
                           deflated = "1.2.840.10008.1.2.1.99", explicit_big_endian = "1.2.840.10008.1.2.2",
                           jpeg2000_lossless = "1.2.840.10008.1.2.4.90", jpeg2000 = "1.2.840.10008.1.2.4.91",
                           htj2k_lossless = "1.2.840.10008.1.2.4.201", htj2k_rpcl = "1.2.840.10008.1.2.4.202",
                           htj2k = "1.2.840.10008.1.2.4.203";

struct Item {
    Tag sequence;
    std::size_t index = 0;
};

/// The items that lead to an element. Without any it lies in the dataset itself, or in the file's meta information.
using ItemPath = std::vector<Item>;

/// The elements of a file before its Pixel Data. One thread at a time may use it.
class Dataset {
public:
    virtual ~Dataset() = default;

    /// Its values with a backslash between them, or nothing if it is absent.
    virtual std::string text(Tag tag, const ItemPath& path = {}) = 0;
    virtual std::vector<std::uint8_t> bytes(Tag tag, const ItemPath& path = {}) = 0;

    /// Where the first element from Pixel Data on starts, or else the file's size.
    [[nodiscard]] virtual std::uint64_t end() const = 0;
    virtual bool has_coded_icon() = 0;

    // These write Explicit VR Little Endian.

    /// The file up to its Pixel Data, with these elements changed and without those that describe the old coding.
    virtual std::string head(const std::map<Tag, std::string>& changes) = 0;
    /// The elements from that byte on.
    virtual std::string tail(std::uint64_t offset) = 0;
};

/// The module's one function. The source must outlive the result.
using ReadDataset = void(const Source& file, std::unique_ptr<Dataset>& result);

/// Opens the module if need be.
std::unique_ptr<Dataset> read_dataset(const Source& file);

}  // namespace pelwave::detail::dicom
