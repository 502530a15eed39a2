// The motion operations' results, shared by host and device.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/points.h"
#include "include/marey/records.h"

RECORDS_BEGIN

/// Evidence is stored in quarters of a grey level.
enum { evidence_per_grey = 4 };

RECORDS_END
