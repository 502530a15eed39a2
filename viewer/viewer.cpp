#include "viewer/viewer.hpp"

#include <malloc.h>

#include "io/image_files.hpp"
#include "io/outputs.hpp"
#include "viewer/frame/pacer.hpp"
#include "viewer/workbench.hpp"

namespace marey::viewer {
namespace {

/// A file that the request names may be bad, which is for the window to say.
void require_allowed_options(const JobRequest& request, const ViewOptions& options) {
  if (!options.screenshot.empty() && !io::has_image_ending(options.screenshot))
    throw UsageError(options.screenshot + ": a screenshot is saved as an image, such as a .png file");
  const RunOptions shared = JobRequest{request.job, request.given}.prepare().second;
  (void)shared.engine_options();
  for (const auto& [name, words] : request.given) {
    for (const std::string& word : words) {
      for (const std::string& own : {options.screenshot, options.status}) {
        std::error_code ignored;
        if (std::filesystem::equivalent(word, own, ignored))
          throw UsageError(own + " is one of the job's files, and would be overwritten");
      }
    }
  }
}

}  // namespace

void view(const JobRequest& request, const ViewOptions& options, const JobListener& listener) {
  require_allowed_options(request, options);
  const bool wants_screenshot = !options.screenshot.empty();
  // Frames are made and freed on ever new threads, whose heaps would each keep some.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  // A screenshot is for scripts, so it has the default layout wherever it is taken.
  Layout layout(wants_screenshot ? Path() : Layout::usual_path());
  Window window(options.scale > 0 ? static_cast<float>(options.scale) : layout.scale, layout.window);
  Pacer pacer;
  Session session(layout, [&] { pacer.tell_news(); });
  Workbench workbench(window, session);
  if (wants_screenshot) session.set_speed(0);
  session.open(request, !options.paused);
  if (!layout.why_unread.empty())
    session.notice = "The layout is not kept, until you delete " + layout.why_unread;

  for (int idle_frames = 0; !workbench.wants_to_quit();) {
    if (listener.wants_stop()) throw Interrupted();
    pacer.wait(window, session.now().is_playing || (session.now().passing_frame && session.is_answered()),
               workbench.is_restless() || wants_screenshot);

    const double begin_us = trace_clock_us();
    const Input input = window.begin_frame();
    session.begin_frame(input.since_us);
    workbench.build(input);
    const double built_us = trace_clock_us();
    if (pacer.skips(window, session.change_pending_us())) {
      workbench.skip_drawing();
      continue;
    }
    workbench.draw();

    idle_frames = session.is_idle() ? idle_frames + 1 : 0;
    const bool is_last = wants_screenshot && idle_frames > 2;
    if (is_last) window.save_screenshot(options.screenshot);
    window.show();
    session.statistics.build_ms.add((built_us - begin_us) / 1e3);
    session.statistics.draw_ms.add((trace_clock_us() - built_us) / 1e3);
    session.end_frame();
    pacer.note_drawn();
    if (window.is_resized()) layout.window = window.size();
    if (!ImGui::IsAnyMouseDown()) layout.save();

    if (!options.status.empty())
      io::write_file(options.status, workbench.status_as_json(pacer.has_settled()));
    if (is_last && !session.error().empty()) throw Error(session.error());
    if (is_last) break;
  }
  window.hide();  // The engine may take a moment to stop.
}

}  // namespace marey::viewer
