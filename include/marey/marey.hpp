// All of Marey's interface. What lies in `marey::detail` is not part of it.
#pragma once

#include "marey/body.hpp"
#include "marey/camera.hpp"
#include "marey/engine.hpp"
#include "marey/jobs.hpp"
#include "marey/parallel.hpp"
#include "marey/tracking.hpp"
#include "marey/video.hpp"
