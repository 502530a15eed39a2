// All of Marey's interface. What lies in `marey::detail` is not part of it.
#pragma once

#include "marey/background.hpp"
#include "marey/body.hpp"
#include "marey/camera.hpp"
#include "marey/engine.hpp"
#include "marey/features.hpp"
#include "marey/filters.hpp"
#include "marey/float_filters.hpp"
#include "marey/flow.hpp"
#include "marey/jobs.hpp"
#include "marey/masks.hpp"
#include "marey/motion.hpp"
#include "marey/parallel.hpp"
#include "marey/registration.hpp"
#include "marey/stereo.hpp"
#include "marey/tracking.hpp"
#include "marey/video.hpp"
