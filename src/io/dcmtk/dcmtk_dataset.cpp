#include <dlfcn.h>

#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcelem.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmdata/dcostrmb.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/oflog/oflog.h>

#include <array>
#include <filesystem>

#include "io/dcmtk/source_stream.hpp"
#include "io/dicom/dataset.hpp"

namespace pelwave::detail::dicom {

namespace {

/// Every syntax with encapsulated pixels stores the other elements alike, so this one stands for them all. DCMTK need
/// not know HTJ2K's, which came with 3.6.8.
constexpr E_TransferSyntax any_encapsulated = EXS_JPEG2000LosslessOnly;

DcmTagKey key_of(Tag tag) {
    return {static_cast<Uint16>(tag >> 16), static_cast<Uint16>(tag)};
}

void check(const OFCondition& status, const char* action) {
    if (status.bad()) throw Error(ErrorKind::corrupt, std::string("corrupt DICOM: ") + action + ": " + status.text());
}

void append_elements(DcmItem& item, std::string& out) {
    check(item.computeGroupLengthAndPadding(EGL_recalcGL, EPD_noChange, any_encapsulated, EET_UndefinedLength),
          "its groups cannot be measured");
    std::array<char, 16 << 10> buffer;
    DcmOutputBufferStream stream(buffer.data(), buffer.size());
    const auto take_bytes = [&] {
        void* bytes = nullptr;
        offile_off_t count = 0;
        stream.flushBuffer(bytes, count);
        out.append(static_cast<const char*>(bytes), count);
    };
    for (DcmObject* element = item.nextInContainer(nullptr); element != nullptr;
         element = item.nextInContainer(element)) {
        element->transferInit();
        OFCondition status = EC_StreamNotifyClient;
        while (status == EC_StreamNotifyClient) {
            status = element->write(stream, any_encapsulated, EET_UndefinedLength, nullptr);
            take_bytes();
        }
        element->transferEnd();
        check(status, "an element cannot be written");
    }
}

/// The wheel carries one beside this module.
bool load_own_dictionary() {
    Dl_info module{};
    if (dladdr(reinterpret_cast<void*>(&load_own_dictionary), &module) == 0) return false;
    const std::filesystem::path path = std::filesystem::path(module.dli_fname).replace_filename("dicom.dic");
    const bool is_loaded = dcmDataDict.wrlock().loadDictionary(path.c_str());
    dcmDataDict.wrunlock();
    return is_loaded;
}

class DcmtkDataset final : public Dataset {
public:
    explicit DcmtkDataset(const Source& file) : file_(file) {
        SourceStream stream(file, 0);
        read(meta_, stream, [&] { return meta_.read(stream, EXS_Unknown, EGL_noChange, longest_value()); });
        if (stream.producer.position() == 0) add_transfer_syntax();
        const std::string uid = text_of(transfer_syntax_uid, {});
        if (uid.empty()) throw Error(ErrorKind::corrupt, "corrupt DICOM: it names no transfer syntax");
        if (uid == deflated) {
            throw Error(ErrorKind::unsupported, "deflated DICOM is not supported (dcmconv +te makes it plain)");
        }
        syntax_ = uid == implicit_little_endian   ? EXS_LittleEndianImplicit
                  : uid == explicit_little_endian ? EXS_LittleEndianExplicit
                  : uid == explicit_big_endian    ? EXS_BigEndianExplicit
                                                  : any_encapsulated;
        read(elements_, stream,
             [&] { return elements_.readUntilTag(stream, syntax_, EGL_noChange, longest_value(), DCM_PixelData); });
        // It has taken the header of the element at which it stopped.
        if (!stream.eos()) stream.putback();
        end_ = stream.producer.position();
    }

    std::string text(Tag tag, const ItemPath& path) override { return text_of(tag, path); }

    std::vector<std::uint8_t> bytes(Tag tag, const ItemPath& path) override {
        DcmItem* const item = item_at(tag, path);
        const Uint8* values = nullptr;
        unsigned long count = 0;
        if (item == nullptr || item->findAndGetUint8Array(key_of(tag), values, &count).bad() || values == nullptr)
            return {};
        return {values, values + count};
    }

    [[nodiscard]] std::uint64_t end() const override { return end_; }

    bool has_coded_icon() override {
        DcmElement* icon = nullptr;
        return elements_.findAndGetElement(DCM_PixelData, icon, OFTrue).good() &&
               !icon->canWriteXfer(EXS_LittleEndianExplicit, syntax_);
    }

    std::string head(const std::map<Tag, std::string>& changes) override {
        for (const auto& [tag, value] : changes)
            check(item_at(tag, {})->putAndInsertString(key_of(tag), value.c_str()), "an element cannot be changed");
        complete_meta_information();
        // The group's length, the extended offset table with its lengths, and the total length.
        for (Uint16 element = 0; element <= 3; ++element) elements_.findAndDeleteElement({0x7FE0, element});
        check(meta_.putAndInsertUint32(DCM_FileMetaInformationGroupLength, 0), "its meta information has no length");
        // A preamble may hold a TIFF header, whose offsets would now be wrong.
        std::string out = std::string(preamble_bytes, '\0') + "DICM";
        append_elements(meta_, out);
        append_elements(elements_, out);
        return out;
    }

    std::string tail(std::uint64_t offset) override {
        std::string out;
        if (offset >= file_.size()) return out;
        SourceStream stream(file_, offset);
        DcmDataset rest;
        read(rest, stream, [&] { return rest.read(stream, syntax_, EGL_noChange, longest_value()); });
        // Zeros that pad a file read as an element of group 0.
        rest.findAndDeleteElement({0, 0});
        append_elements(rest, out);
        return out;
    }

private:
    /// For a bare dataset, whose first element shows whether it names its VR.
    void add_transfer_syntax() {
        std::array<std::uint8_t, 6> start{};
        file_.read(0, std::span(start).first(std::min<std::uint64_t>(start.size(), file_.size())));
        const bool has_vr = std::isupper(start[4]) != 0 && std::isupper(start[5]) != 0;
        meta_.putAndInsertString(DCM_TransferSyntaxUID,
                                 (has_vr ? explicit_little_endian : implicit_little_endian).data());
    }

    /// Adds what a file must have (PS3.10, 7.1) and this one lacks.
    void complete_meta_information() {
        constexpr std::array<Uint8, 2> version{0, 1};
        meta_.putAndInsertUint8Array(DCM_FileMetaInformationVersion, version.data(), version.size(), OFFalse);
        const auto add = [&](const DcmTagKey& key, const std::string& value) {
            meta_.putAndInsertString(key, value.c_str(), OFFalse);
        };
        add(DCM_MediaStorageSOPClassUID, text_of(sop_class_uid, {}));
        add(DCM_MediaStorageSOPInstanceUID, text_of(sop_instance_uid, {}));
        add(DCM_ImplementationClassUID, OFFIS_IMPLEMENTATION_CLASS_UID);
    }

    template <typename Read>
    static void read(DcmItem& item, SourceStream& stream, Read read_elements) {
        item.transferInit();
        const OFCondition status = read_elements();
        item.transferEnd();
        stream.producer.throw_if_failed();
        if (status.bad() && (stream.eos() || status == EC_StreamNotifyClient))
            throw Error(ErrorKind::cut_short, "cut short: the file ends within a DICOM element");
        check(status, ("at byte " + std::to_string(stream.producer.position())).c_str());
    }

    [[nodiscard]] Uint32 longest_value() const {
        return static_cast<Uint32>(std::min<std::uint64_t>(file_.size(), DCM_UndefinedLength));
    }

    DcmItem* item_at(Tag tag, const ItemPath& path) {
        DcmItem* item = tag >> 16 == 2 ? static_cast<DcmItem*>(&meta_) : &elements_;
        for (const auto& [sequence, index] : path) {
            DcmItem* inner = nullptr;
            if (item->findAndGetSequenceItem(key_of(sequence), inner, static_cast<long>(index)).bad()) return nullptr;
            item = inner;
        }
        return item;
    }

    std::string text_of(Tag tag, const ItemPath& path) {
        DcmItem* const item = item_at(tag, path);
        DcmElement* element = nullptr;
        OFString value;
        // None that is asked for is long, and DCMTK takes quadratic time over many values.
        constexpr Uint32 longest = 1024;
        if (item != nullptr && item->findAndGetElement(key_of(tag), element).good() &&
            element->getLengthField() <= longest) {
            element->getOFStringArray(value);
        }
        return value.c_str();
    }

    const Source& file_;
    DcmMetaInfo meta_;
    DcmDataset elements_;
    E_TransferSyntax syntax_ = EXS_Unknown;
    std::uint64_t end_ = 0;
};

}  // namespace

extern "C" __attribute__((visibility("default"))) void pelwave_read_dataset(const Source& file,
                                                                            std::unique_ptr<Dataset>& result) {
    static const bool has_dictionary = [] {
        OFLog::getLogger("dcmtk.dcmdata").setLogLevel(OFLogger::OFF_LOG_LEVEL);
        return dcmDataDict.isDictionaryLoaded() || load_own_dictionary();
    }();
    if (!has_dictionary) throw Error(ErrorKind::unsupported, "DCMTK has no data dictionary; DCMDICTPATH can name one");
    result = std::make_unique<DcmtkDataset>(file);
}

}  // namespace pelwave::detail::dicom
