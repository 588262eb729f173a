#pragma once

#include <pelwave/opencl_loader.hpp>

// The library calls OpenCL only through these, and so is not linked to its loader.
namespace pelwave::detail {

PELWAVE_OPENCL_FUNCTION(clBuildProgram);
PELWAVE_OPENCL_FUNCTION(clCreateBuffer);
PELWAVE_OPENCL_FUNCTION(clCreateCommandQueue);
PELWAVE_OPENCL_FUNCTION(clCreateContext);
PELWAVE_OPENCL_FUNCTION(clCreateImage);
PELWAVE_OPENCL_FUNCTION(clCreateKernel);
PELWAVE_OPENCL_FUNCTION(clCreateProgramWithBinary);
PELWAVE_OPENCL_FUNCTION(clCreateProgramWithSource);
PELWAVE_OPENCL_FUNCTION(clEnqueueBarrierWithWaitList);
PELWAVE_OPENCL_FUNCTION(clCreateSampler);
PELWAVE_OPENCL_FUNCTION(clEnqueueCopyBuffer);
PELWAVE_OPENCL_FUNCTION(clEnqueueCopyBufferToImage);
PELWAVE_OPENCL_FUNCTION(clEnqueueCopyImage);
PELWAVE_OPENCL_FUNCTION(clEnqueueCopyImageToBuffer);
PELWAVE_OPENCL_FUNCTION(clEnqueueFillBuffer);
PELWAVE_OPENCL_FUNCTION(clEnqueueMapBuffer);
PELWAVE_OPENCL_FUNCTION(clEnqueueMarkerWithWaitList);
PELWAVE_OPENCL_FUNCTION(clEnqueueMigrateMemObjects);
PELWAVE_OPENCL_FUNCTION(clEnqueueNDRangeKernel);
PELWAVE_OPENCL_FUNCTION(clEnqueueReadBuffer);
PELWAVE_OPENCL_FUNCTION(clEnqueueReadBufferRect);
PELWAVE_OPENCL_FUNCTION(clEnqueueUnmapMemObject);
PELWAVE_OPENCL_FUNCTION(clEnqueueWriteBuffer);
PELWAVE_OPENCL_FUNCTION(clEnqueueWriteBufferRect);
PELWAVE_OPENCL_FUNCTION(clFinish);
PELWAVE_OPENCL_FUNCTION(clFlush);
PELWAVE_OPENCL_FUNCTION(clGetCommandQueueInfo);
PELWAVE_OPENCL_FUNCTION(clGetContextInfo);
PELWAVE_OPENCL_FUNCTION(clGetDeviceIDs);
PELWAVE_OPENCL_FUNCTION(clGetDeviceInfo);
PELWAVE_OPENCL_FUNCTION(clGetEventProfilingInfo);
PELWAVE_OPENCL_FUNCTION(clGetExtensionFunctionAddressForPlatform);
PELWAVE_OPENCL_FUNCTION(clGetImageInfo);
PELWAVE_OPENCL_FUNCTION(clGetKernelWorkGroupInfo);
PELWAVE_OPENCL_FUNCTION(clGetMemObjectInfo);
PELWAVE_OPENCL_FUNCTION(clGetPlatformIDs);
PELWAVE_OPENCL_FUNCTION(clGetPlatformInfo);
PELWAVE_OPENCL_FUNCTION(clGetProgramBuildInfo);
PELWAVE_OPENCL_FUNCTION(clGetProgramInfo);
PELWAVE_OPENCL_FUNCTION(clGetSupportedImageFormats);
PELWAVE_OPENCL_FUNCTION(clReleaseCommandQueue);
PELWAVE_OPENCL_FUNCTION(clReleaseContext);
PELWAVE_OPENCL_FUNCTION(clReleaseEvent);
PELWAVE_OPENCL_FUNCTION(clReleaseKernel);
PELWAVE_OPENCL_FUNCTION(clReleaseMemObject);
PELWAVE_OPENCL_FUNCTION(clReleaseProgram);
PELWAVE_OPENCL_FUNCTION(clReleaseSampler);
PELWAVE_OPENCL_FUNCTION(clRetainCommandQueue);
PELWAVE_OPENCL_FUNCTION(clRetainContext);
PELWAVE_OPENCL_FUNCTION(clRetainEvent);
PELWAVE_OPENCL_FUNCTION(clRetainMemObject);
PELWAVE_OPENCL_FUNCTION(clSetKernelArg);
PELWAVE_OPENCL_FUNCTION(clWaitForEvents);

/// Opens the loader if need be.
bool has_opencl_loader();

}  // namespace pelwave::detail
