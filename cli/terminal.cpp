#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "io/text.hpp"

namespace marey::cli {
namespace {

std::atomic<bool> was_signalled{false};

void on_signal(int number) {
  // What reads our messages may have had the same signal.
  std::signal(SIGPIPE, SIG_IGN);
  // A terminal that closes sends SIGHUP, and then its shell does.
  if (was_signalled.exchange(true) && number != SIGHUP) _exit(130);
}

void catch_signals() {
  static const bool is_under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  std::signal(SIGHUP, is_under_nohup ? SIG_IGN : on_signal);
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
}

/// Unlike fmt::print, it does not throw once the terminal is gone, when the results must still be written.
void show(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Terminal::Terminal(bool quiet) : quiet_(quiet), shows_progress_(!quiet && isatty(STDERR_FILENO) != 0) {
  catch_signals();
}

Terminal::~Terminal() { clear_progress(); }

void Terminal::note(const std::string& text) {
  catch_signals();  // The first note follows the driver's start, and drivers built on LLVM take the signals.
  if (quiet_) return;
  clear_progress();
  show(text + "\n");
}

void Terminal::warn(const std::string& text) {
  clear_progress();
  show("marey: warning: " + text + "\n");
}

void Terminal::say(const std::string& lines) {
  fmt::print("{}", lines);
  std::fflush(stdout);
}

void Terminal::progress(std::int64_t done, std::optional<std::int64_t> total) {
  const double now_us = trace_clock_us();
  if (done == 1) first_frame_us_ = shown_us_ = now_us;
  if (!shows_progress_ || now_us - shown_us_ < 2e5) return;
  shown_us_ = now_us;
  const double rate = static_cast<double>(done - 1) / (now_us - first_frame_us_) * 1e6;
  show(fmt::format("\r\033[Kframe {}", done));
  if (total && *total >= done) {
    show(
        fmt::format(" of {}, {} left", *total, io::duration_text(static_cast<double>(*total - done) / rate)));
  }
  show(fmt::format(", {:.1f} frames/s", rate));
  progress_is_shown_ = true;
}

bool Terminal::wants_stop() const { return was_signalled; }

void Terminal::clear_progress() {
  if (progress_is_shown_.exchange(false)) show("\r\033[K");
}

}  // namespace marey::cli
