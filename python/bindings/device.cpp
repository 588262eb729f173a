#include <bit>

#include "bindings.hpp"

namespace pelwave::python {

namespace {

DeviceOptions device_options(const nb::dict& given) {
    DeviceOptions options;
    Keywords(given)
        .take("memory_budget", options.memory_budget)
        .take("pool_bytes", options.pool_bytes)
        .take("cache_folder", options.cache_folder)
        .take("teamwork", options.teamwork)
        .take("specialise_from_pixels", options.specialise_from_pixels)
        .refuse_others();
    options.on_warning = keep_device_warning;
    return options;
}

nb::dict describe_device(const DeviceInfo& info) {
    nb::dict fields;
    fields["name"] = text(info.name);
    fields["vendor"] = text(info.vendor);
    fields["platform"] = text(info.platform);
    fields["driver"] = text(info.driver);
    fields["kind"] = name_of(info.kind);
    fields["memory_bytes"] = info.limits.memory_bytes;
    fields["compute_units"] = info.limits.compute_units;
    fields["extensions"] = texts(info.extensions);
    fields["shares_host_memory"] = info.shares_host_memory;
    fields["problem"] = text(info.problem);
    return fields;
}

}  // namespace

void bind_device(nb::module_& module) {
    using Self = const Held<Device>&;
    const nb::class_<Held<PinnedMemory>> pinned(module, "PinnedMemory", lending_bytes<PinnedMemory, false>());
    nb::class_<Held<Device>>(module, "Device")
        .def("info", [](Self self) { return describe_device(self->info()); })
        .def("queue", [](Self self) { return reinterpret_cast<std::uintptr_t>(self->queue()); })
        .def("finish", [](Self self) { on_device([&] { self->finish(); }); })
        .def("memory_use",
             [](Self self) {
                 const MemoryUse use = on_device([&] { return self->memory_use(); });
                 return nb::make_tuple(use.budget, use.in_use, use.most_held);
             })
        .def("allocate_pinned", [](Self self, std::size_t bytes) {
            return held(on_device([&] { return self->allocate_pinned(bytes); }));
        });

    module.def("list_devices", [] {
        if (opencl::is_inherited()) refuse_inherited_driver();
        return list_of(on_device(Device::list), describe_device);
    });
    module.def("open_device", [](const std::string& which, const nb::dict& given) {
        const DeviceOptions options = device_options(given);
        if (opencl::is_inherited() && which != "host" && !names_auto_device(which)) refuse_inherited_driver();
        return held(on_device([&] { return which.empty() ? Device::best(options) : Device::select(which, options); }));
    });
    module.def("adopt_device", [](std::uintptr_t context, std::uintptr_t queue, const nb::dict& given) {
        const DeviceOptions options = device_options(given);
        if (opencl::is_inherited()) refuse_inherited_driver();
        return held(on_device([&] {
            return Device::adopt(std::bit_cast<cl_context>(context), std::bit_cast<cl_command_queue>(queue), options);
        }));
    });
}

}  // namespace pelwave::python
