#include "cl_kernels/math/motion_evidence.h"

#include "host_tasks/moving_cells.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void weigh_motion<this_isa>(FrameStep step, bool is_fresh, Field field, const uchar* changes,
                            const uchar* allowed, const MotionSurvey& survey,
                            CarriedEvidence<const uchar> before, MotionRules rules,
                            CarriedEvidence<uchar> after, ImageView<uchar> labels, ImageView<float> priors) {
  parallel_for(labels.size.height, 8, [&](int begin, int end) {
    const MovingCells moving = moving_cells(step, rules.level, field);
    const EvidenceSources from{step.previous[rules.level].data,
                               step.current[rules.level].data,
                               changes,
                               allowed,
                               before.evidence,
                               before.overlays};
    for (int y = begin, width = labels.size.width; y < end; ++y) {
      for (int x = 0; x < width; x += lanes) {
        const whole columns = clamp(lane_indices(x), 0, width - 1);
        const CellVerdict verdict = step.camera.status == camera_unknown
                                        ? no_verdict(columns)
                                        : weigh_cell(columns, y, moving, from, &survey, survey.layers,
                                                     step.camera.gain, is_fresh ? 1 : 0, rules);
        const std::ptrdiff_t at = std::ptrdiff_t{y} * width + x;
        store_bytes(after.evidence + at, verdict.evidence, width - x);
        store_bytes(after.overlays + at, verdict.overlay, width - x);
        store_bytes(labels.data + at, verdict.label, width - x);
        store_lanes(priors.data + at, verdict.prior, width - x);
      }
    }
  });
}

}  // namespace marey::host
