// The host bodies that gather evidence of moving objects over time.
#pragma once

#include "cl_kernels/records/motion.h"
#include "host_tasks/flow.hpp"

namespace marey::host {

/// `frames` are the current and the previous frame, and `field` is the flow from the current to the previous.
template <Isa>
void weigh_by_flow(ImagePair frames, const CameraMotion& camera, const CameraMotion& earlier_camera,
                   Field field, const uchar* differences, const uchar* carried, ImageView<uchar> evidence);

}  // namespace marey::host
