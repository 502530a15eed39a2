// The motion operations' results, shared by host and device.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/points.h"
#include "include/marey/records.h"
