#pragma once

#include <iostream>

#include <pelwave/dicom.hpp>
#include <pelwave/exr.hpp>
#include <pelwave/files.hpp>
#include <pelwave/gl.hpp>
#include <pelwave/mxf.hpp>
#include <pelwave/pelwave.hpp>
#include <pelwave/picture_file.hpp>
#include <pelwave/pyramid.hpp>
#include <pelwave/y4m.hpp>

#include "off_screen.hpp"

// What the manual's C++ snippets use without making it. Each becomes the body of a method of a class derived from this.
struct Given {
    static pelwave::HostImage blank(const pelwave::Shape& shape) {
        pelwave::HostImage pixels(shape);
        std::ranges::fill(pixels.bytes(), std::byte{0});
        return pixels;
    }

    off_screen::Context context;
    pelwave::Device gpu = pelwave::Device::best();
    cl_context my_context = gpu.context();
    cl_command_queue my_queue = gpu.queue();
    pelwave::Shape shape{{96, 64}, pelwave::rgb8};
    pelwave::HostImage first = blank(shape);
    pelwave::HostImage second = blank(shape);
    pelwave::WritableView huge_view = first.view();
    pelwave::WritableView other_view = second.view();
    pelwave::Image picture = pelwave::upload(gpu, huge_view);
    pelwave::Image frames = pelwave::upload(gpu, blank({shape.extent, pelwave::Format()}).view());

    static void write_strip(const pelwave::Box&, const pelwave::HostView&) {}
};
