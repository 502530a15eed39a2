// A person's state machine, on made-up fits.
#include "engine/body/person.hpp"

#include "tests/support/support.hpp"

namespace marey::test {
namespace {

struct TrackedPerson {
  using Status = body::Person::Status;
  using Verdict = body::Person::Verdict;
  using SearchOutcome = body::Person::SearchOutcome;

  [[nodiscard]] body::FittedPose pose_with(float overlap, float x = 0) const {
    body::FittedPose pose{model.standing(1.7F), {}};
    pose.state.values[root_position] = x;
    pose.fit.overlap = overlap;
    pose.fit.mismatch = 1 - overlap;
    return pose;
  }

  /// A search that finds ten poses from `frame` on.
  SearchOutcome find(std::int64_t frame, float overlap = 0.9F, float x = 0) {
    return person.on_search(body::InitialTrack{frame, std::vector(10, pose_with(overlap, x))}, frame + 10,
                            model);
  }

  Verdict track(float overlap, float x = 0) { return person.on_tracked(pose_with(overlap, x)); }

  /// Starts at frame 0, tracks three good frames, and holds frames 3 to 7.
  void doubt_until_search() {
    find(0);
    for (int i = 0; i < 3; ++i) REQUIRE(track(0.9F) == Verdict::accept);
    for (int i = 0; i < 5; ++i) {
      REQUIRE(person.status() == (i == 0 ? Status::tracking : Status::doubtful));
      REQUIRE(track(0.7F, 2) == Verdict::hold);
    }
    REQUIRE(person.status() == Status::searching);
    REQUIRE(person.search_from() == 3);
  }

  /// Restarts, tracks some good frames, and counts the lost ones that pass before the next search.
  int lost_frames_before_search(int good_frames) {
    find(person.search_from());
    for (int i = 0; i < good_frames; ++i) track(0.9F);
    int count = 0;
    for (; track(0.2F) == Verdict::empty; ++count) REQUIRE(person.status() == Status::lost);
    return count;
  }

  body::Body model = body::make_body(BodyKind::capsules);
  body::Person person;
};

}  // namespace

TEST_SUITE("body") {
  TEST_CASE_FIXTURE(TrackedPerson,
                    "a person is searched for until a track is found, and starts on its first pose") {
    CHECK(person.status() == Status::searching);
    CHECK(person.on_search(std::nullopt, 30, model) == SearchOutcome::nobody);
    CHECK(person.status() == Status::searching);
    CHECK(person.search_from() == 30);

    CHECK(find(34, 0.9F, 5) == SearchOutcome::started);
    CHECK(person.status() == Status::tracking);
    CHECK(person.frame() == 34);
    CHECK(person.state().values[root_position] == 5);
    CHECK(track(0.6F, 6) == Verdict::accept);  // There is no usual overlap yet.
    CHECK(person.frame() == 35);
    CHECK(person.state().values[root_position] == 6);
  }

  TEST_CASE_FIXTURE(TrackedPerson, "a person's doubt begins at a lower overlap than it ends at") {
    find(0);
    track(0.9F);
    CHECK(track(0.8F) == Verdict::accept);
    CHECK(track(0.7F) == Verdict::hold);
    CHECK(track(0.8F) == Verdict::hold);
    CHECK(person.status() == Status::doubtful);
    CHECK(person.search_from() == 2);
    CHECK(track(0.87F) == Verdict::accept);
    CHECK(person.status() == Status::tracking);
    CHECK(person.search_from() == 5);
    CHECK(person.on_tracked(pose_with(0.6F), false) == Verdict::accept);
  }

  TEST_CASE_FIXTURE(TrackedPerson, "a person's doubtful frames are replaced by a clearly better track") {
    doubt_until_search();
    CHECK(find(3, 0.8F, 1) == SearchOutcome::started);
    CHECK(person.frame() == 3);
    CHECK(person.state().values[root_position] == 1);
  }

  TEST_CASE_FIXTURE(TrackedPerson,
                    "a person's doubtful frames stand if a search does no better, and set what is usual") {
    doubt_until_search();
    SUBCASE("nobody") { CHECK(person.on_search(std::nullopt, 33, model) == SearchOutcome::resumed); }
    SUBCASE("too small a gain") { CHECK(find(3, 0.72F) == SearchOutcome::resumed); }
    SUBCASE("a track that begins later") { CHECK(find(4) == SearchOutcome::resumed); }
    CHECK(person.status() == Status::tracking);
    CHECK(person.frame() == 8);
    CHECK(person.state().values[root_position] == 2);
    CHECK(track(0.7F) == Verdict::accept);
  }

  TEST_CASE_FIXTURE(TrackedPerson, "a lost person is searched for from that frame, after any doubtful ones") {
    find(0);
    track(0.9F);
    track(0.7F);
    CHECK(track(0.4F) == Verdict::retry);
    CHECK(person.status() == Status::searching);
    CHECK(person.search_from() == 2);
  }

  TEST_CASE_FIXTURE(TrackedPerson,
                    "a person who is lost on a track's first frame moves on, and may come back") {
    find(7);
    CHECK(track(0.4F) == Verdict::empty);
    CHECK(person.status() == Status::lost);
    CHECK(person.frame() == 8);
    CHECK(track(0.9F) == Verdict::accept);
    CHECK(person.status() == Status::tracking);
  }

  TEST_CASE_FIXTURE(TrackedPerson, "searches for a person back off while tracks are short, until one lasts") {
    for (const int expected : {0, 1, 3, 7, 15, 31, 31}) CHECK(lost_frames_before_search(2) == expected);
    CHECK(lost_frames_before_search(42) == 0);
    CHECK(lost_frames_before_search(2) == 1);
  }

  TEST_CASE_FIXTURE(TrackedPerson,
                    "a damaged frame confirms a person's doubtful frames and starts a search") {
    find(0);
    track(0.9F);
    track(0.7F);
    person.on_damaged();
    CHECK(person.status() == Status::searching);
    CHECK(person.search_from() == 2);
  }

  TEST_CASE_FIXTURE(TrackedPerson,
                    "a person's initial track overrules only a pose that is both worse and far away") {
    find(0, 0.9F, 1);
    CHECK(person.better_start(pose_with(0.8F, 1.2F), model).value().values[root_position] == 1);
    CHECK_FALSE(person.better_start(pose_with(0.8F, 1.1F), model));
    CHECK_FALSE(person.better_start(pose_with(0.95F, 1.2F), model));
    for (int i = 0; i < 10; ++i) track(0.9F);
    CHECK_FALSE(person.better_start(pose_with(0.8F, 1.2F), model));
  }

  TEST_CASE_FIXTURE(TrackedPerson,
                    "a correction ends a person's doubt, and the initial track no longer overrules") {
    find(0);
    track(0.9F);
    track(0.7F);
    person.on_corrected(pose_with(0, 3).state);
    CHECK(person.status() == Status::tracking);
    CHECK(person.search_from() == 3);
    CHECK(person.state().values[root_position] == 3);
    CHECK_FALSE(person.better_start(pose_with(0.6F, 3), model));
    CHECK(track(0.6F) == Verdict::accept);
  }
}

}  // namespace marey::test
