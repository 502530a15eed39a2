// What `with_records` declares for users' kernels.
#pragma once

#include "include/marey/body_state.h"
#include "include/marey/camera.h"
#include "include/marey/points.h"
#include "include/marey/records.h"
