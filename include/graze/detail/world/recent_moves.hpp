#pragma once

// Where each collider was before its last move, so that a character, a particle or a cloth can tell what has swept over
// it since its own.
//
// A search finds colliders where they are now. To find those whose paths cross a box, the box is grown by the longest
// move. So that one leap does not grow every search, the few longest are listed with the bounds of their paths.

#include <algorithm>
#include <graze/core/inline_vector.hpp>
#include <graze/detail/core/paged_array.hpp>
#include <graze/detail/world/collider_record.hpp>
#include <graze/detail/world/frames.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A count of all the moves that a world's colliders have made.
using MoveClock = std::uint64_t;

/// In place of a clock, for callers that remember none. It stands for the moves of one frame: the poses that were set
/// since the update before the last, and what the solver's last step did.
inline constexpr MoveClock this_frame = UINT64_MAX - 1;

/// Added to a clock, it asks for the slight moves since then too.
inline constexpr MoveClock with_slight_moves = MoveClock{1} << 62U;

enum class MoveKind : std::uint8_t {
    Set,     ///< By the user.
    Solved,  ///< By a solver's step.
    Slight,  ///< The same, of a dynamic ball or by very little. It cannot come far into a character, which ignores it.
};

template <int N, Scalar T>
class RecentMoves {
public:
    explicit RecentMoves(std::pmr::memory_resource* memory) : moves_(memory) {}

    [[nodiscard]] MoveClock clock() const { return clock_; }

    /// The pose before the collider's last move, if that came after `since`.
    [[nodiscard]] std::optional<Pose<N, T>> start_of(std::uint32_t index, MoveClock since) const {
        const bool is_frame = since == this_frame;
        const bool takes_slight = (since & with_slight_moves) != 0;
        since = is_frame ? update_clocks_[1] : since & ~with_slight_moves;
        if (since >= clock_) return {};
        const Move move = moves_.get(index);
        if (is_frame && move.kind != MoveKind::Set) since = std::max(since, step_clock_);
        if (!takes_slight && move.kind == MoveKind::Slight) return {};
        return move.time > since ? std::optional(move.start) : std::nullopt;
    }

    /// The pose before the collider's last move, if that was a slight one.
    [[nodiscard]] GRAZE_INLINE const Pose<N, T>* slight_start_of(std::uint32_t index) const {
        const Move* const move = moves_.find(index);
        return move != nullptr && move->kind == MoveKind::Slight ? &move->start : nullptr;
    }

    /// How far from `box` a collider may be whose path since `since` has touched it. Nothing if there is none.
    [[nodiscard]] std::optional<T> reach(const Aabb<N, T>& box, MoveClock since) const {
        T longest = (since & with_slight_moves) != 0 ? math::max(longest_slight_[0], longest_slight_[1]) : T(-1);
        since = since == this_frame ? update_clocks_[1] : since & ~with_slight_moves;
        for (const Frame& frame : frames_) {
            if (frame.last_time <= since) continue;
            longest = math::max(longest, frame.longest_unlisted);
            for (const Leap& leap : frame.leaps) {
                if (leap.time > since && leap.bounds.intersects(box)) longest = math::max(longest, leap.length);
            }
        }
        return longest >= T(0) ? std::optional(longest) : std::nullopt;
    }

    /// After this, and until the next copy, `note` allocates nothing for the collider.
    GRAZE_INLINE void reserve(std::uint32_t index) { moves_.writable(index); }

    /// Before a move that takes no point further than `length`.
    GRAZE_INLINE void note(std::uint32_t index, const Collider<N, T>& collider, const Pose<N, T>& end, T length,
                           MoveKind kind) {
        // Field by field: copying a record that was just put together stalls the processor.
        Move& move = moves_.claimed(index);
        move.start = collider.pose;
        move.time = ++clock_;
        move.kind = kind;
        if (kind == MoveKind::Slight) {
            longest_slight_[0] = math::max(longest_slight_[0], length);
            return;
        }
        frames_[0].last_time = clock_;
        if (length > frames_[0].longest_unlisted) [[unlikely]]
            list(collider, end, length);
    }

    GRAZE_INLINE void begin_step() { step_clock_ = clock_; }

    /// The collider has jumped.
    GRAZE_OWN_COPY void forget(std::uint32_t index) {
        if (moves_.get(index).time != 0) moves_.writable(index).time = 0;
    }

    /// After `claim`.
    GRAZE_OWN_COPY void carry(std::uint32_t index, const Pose<N, T>& frame) {
        if (moves_.get(index).time != 0) moves_.claimed(index).start = carried(frame, moves_[index].start);
    }

    /// After `claim` for each collider.
    void translate(const Vec<N, T>& offset, const PagedArray<Collider<N, T>>& colliders, std::size_t count) {
        for (std::uint32_t index = 0; index < count; ++index) {
            if (colliders[index].alive && moves_.get(index).time != 0) moves_.claimed(index).start.position += offset;
        }
        for (Frame& frame : frames_) {
            for (Leap& leap : frame.leaps) {
                const Aabb<N, T>& old = leap.bounds;
                leap.bounds = is_bounded(old) ? with_tolerance(Aabb<N, T>{old.min + offset, old.max + offset})
                                              : Aabb<N, T>::everything();
            }
        }
    }

    /// At an update. Characters may move before it or after it, so the moves before it are kept too.
    void turn_page() {
        if (frames_[0].last_time != 0) frames_[1] = std::exchange(frames_[0], {});
        update_clocks_ = {clock_, update_clocks_[0]};
        longest_slight_ = {T(-1), longest_slight_[0]};
    }

    /// After this, `forget` allocates nothing.
    GRAZE_OWN_COPY void claim(std::uint32_t index) {
        if (moves_.get(index).time != 0) moves_.writable(index);
    }

    void shrink_to_fit(const PagedArray<Collider<N, T>>& colliders) {
        PagedArray<Move> kept(moves_.memory());
        moves_.for_each([&](std::size_t index, const Move& move) {
            if (move.time != 0 && colliders[index].alive) kept.writable(index) = move;
        });
        moves_.swap(kept);
    }

private:
    template <class>
    friend struct Stored;

    struct Move {
        static constexpr std::size_t page_size = 32;

        Pose<N, T> start{};
        MoveClock time = 0;
        MoveKind kind = MoveKind::Set;
    };

    struct Leap {
        Aabb<N, T> bounds;
        T length;
        MoveClock time;
    };

    struct Frame {
        InlineVector<Leap, 16> leaps;
        T longest_unlisted{-1};
        MoveClock last_time = 0;
    };

    GRAZE_OWN_COPY GRAZE_NOINLINE void list(const Collider<N, T>& collider, const Pose<N, T>& end, T length) {
        Frame& frame = frames_[0];
        if (frame.leaps.full()) {
            Leap& shortest = *std::min_element(frame.leaps.begin(), frame.leaps.end(),
                                               [](const Leap& a, const Leap& b) { return a.length < b.length; });
            // The headroom spares this call to most moves of like length.
            constexpr T headroom = constant<T>(1.25);
            frame.longest_unlisted = math::max(frame.longest_unlisted, math::min(shortest.length, length) * headroom);
            if (length <= frame.longest_unlisted) return;
            shortest = frame.leaps.back();
            frame.leaps.pop_back();
        }
        const T swing = math::max(length - math::distance(collider.pose.position, end.position), T(0));
        const Aabb<N, T> ends = collider.bounds_at(collider.pose, T(0)).merged(collider.bounds_at(end, T(0)));
        frame.leaps.push_back({with_tolerance(ends, swing), length, clock_});
    }

    PagedArray<Move> moves_;
    std::array<Frame, 2> frames_{};                  // Since the last update, and before it.
    std::array<T, 2> longest_slight_{T(-1), T(-1)};  // Likewise.
    MoveClock clock_ = 0;
    std::array<MoveClock, 2> update_clocks_{};  // At the last update, and at the one before.
    MoveClock step_clock_ = 0;                  // When the solver's last step began.
};

}  // namespace GRAZE_NAMESPACE::detail
