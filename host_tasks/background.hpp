// The host bodies of background subtraction.
#pragma once

#include "cl_kernels/records/background.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

template <Isa>
SceneState judge_scene(HostContext& host, const uchar* colour, const uchar* allowed, const int* model,
                       BackgroundLayout layout, const SceneState& last);

template <Isa>
void learn_background(const uchar* colour, const int* last_mask, const int* last_moving, const int* model,
                      BackgroundLayout layout, SceneState scene, BackgroundRules rules, ImageView<uchar> weak,
                      ImageView<uchar> strong, ImageView<uchar> fresh, int* next_model);

}  // namespace marey::host
