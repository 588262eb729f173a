#include "io/dicom/dataset.hpp"

#include <dlfcn.h>

#include "support/fail.hpp"

namespace pelwave::detail {

std::unique_ptr<dicom::Dataset> dicom::read_dataset([[maybe_unused]] const Source& file) {
#ifdef PELWAVE_DICOM_MODULE
    static ReadDataset* const read = [] {
        void* const module = dlopen(PELWAVE_DICOM_MODULE, RTLD_LAZY);
        void* const function = module != nullptr ? dlsym(module, "pelwave_read_dataset") : nullptr;
        if (function == nullptr) fail(ErrorKind::unsupported, "DICOM needs pelwave's DCMTK module: {}", dlerror());
        return reinterpret_cast<ReadDataset*>(function);
    }();
    std::unique_ptr<Dataset> dataset;
    read(file, dataset);
    return dataset;
#else
    fail(ErrorKind::unsupported, "DICOM needs DCMTK, and pelwave was built without it");
#endif
}

}  // namespace pelwave::detail
