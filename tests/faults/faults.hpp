// A library that stands between a program and the OpenCL loader, to make calls fail and to count what passes.
// marey-tests links it, and `marey` takes it through LD_PRELOAD, with a fault in MAREY_FAULT.
// It appends the name of each kernel that is launched to the file in MAREY_KERNEL_LOG, and a line for each
// program that is compiled from source to that in MAREY_BUILD_LOG.
#pragma once

extern "C" {

/// "clCreateBuffer 7" fails the seventh such call from now. With "lost" after that, all later calls fail too,
/// as they do when a device has gone. "" ends the fault.
void marey_inject_fault(const char* fault);

/// Whether that call has come.
bool marey_fault_has_struck();

/// Makes the driver behave in one of these ways, without any error. `marey` takes it from MAREY_QUIRK.
///
///   skip [KERNEL]   accepts launches, of this kernel or of all, and computes nothing
///   flip KERNEL     flips a bit in each word that the kernel writes
///   intel           waits inside a map, and stages a write that has no wait list
///   radeon BYTES    is a card with so much memory under ROCm
///   clover          offers OpenCL C 1.1
///   stopped-clock   gives constant timestamps
///   slow-clock      gives timestamps of a clock that loses one part in a hundred
///   abort, hang     while its platforms are listed
void marey_set_quirk(const char* quirk);

/// Under "intel": how often a thread that launches kernels has been held up in a map.
long marey_stalls();

/// References to events that the program has been given and not released.
long marey_live_events();

/// Bytes that have been read or written between a buffer and other memory than its own.
long marey_copied_bytes();
}
