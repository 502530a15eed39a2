// A library that stands between a program and the OpenCL loader, to make calls fail and to count what passes.
// marey-tests links it, and `marey` takes it through LD_PRELOAD, with a fault in MAREY_FAULT.
// It appends the name of each kernel that is launched to the file in MAREY_KERNEL_LOG.
#pragma once

extern "C" {

/// "clCreateBuffer 7" fails the seventh such call from now. With "lost" after that, all later calls fail too,
/// as they do when a device has gone. "" ends the fault.
void marey_inject_fault(const char* fault);

/// Whether that call has come.
bool marey_fault_has_struck();

/// References to events that the program has been given and not released.
long marey_live_events();

/// Bytes that have been read or written between a buffer and other memory than its own.
long marey_copied_bytes();
}
