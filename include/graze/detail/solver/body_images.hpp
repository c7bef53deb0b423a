#pragma once

// A manifold through a seam or a portal is solved in the space of its side `b`. If side `a` is a body too, it gets a
// second row there: its image. The blocks take that for any other row. The image is copied from the body before its
// block is solved, and what it has gained goes back afterwards. No other manifold of that block has the body.

#include <graze/detail/solver/block_layout.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class BodyImages {
public:
    using Row = TwistRow<N, T>;

    struct Image {
        std::uint32_t block;
        std::uint32_t row;  ///< Of the body.
        std::uint32_t view;
    };

    BodyImages(const StepState<N, T>& step, Scratch<Image>& images) : step_(step), images_(images) {}

    [[nodiscard]] std::span<const Image> all() const { return images_; }
    [[nodiscard]] std::uint32_t row_of(const Image& image) const { return step_.row_count() + image.view; }

    /// Lists them in the order of their blocks.
    void list(const BlockLayout<N, T>& layout, std::span<const Constraint<N, T>> constraints) const {
        images_.clear();
        for (std::size_t place = 0; !step_.scratch.views.empty() && place < layout.members.size(); ++place) {
            if (layout.members[place] == no_index) continue;
            const Constraint<N, T>& constraint = constraints[layout.members[place]];
            if (constraint.has_image())
                images_.push_back(
                    {static_cast<std::uint32_t>(place / block_width<T>), constraint.rows[0], constraint.view});
        }
    }

    /// For the blocks from `first` up to `end`.
    GRAZE_INLINE void copy(Row* rows, std::size_t first, std::size_t end) const {
        if (!images_.empty()) exchange(rows, first, end, false);
    }

    GRAZE_INLINE void hand_back(Row* rows, std::size_t first, std::size_t end) const {
        if (!images_.empty()) exchange(rows, first, end, true);
    }

private:
    GRAZE_NOINLINE void exchange(Row* rows, std::size_t first, std::size_t end, bool is_back) const {
        const Image* image =
            std::partition_point(images_.begin(), images_.end(), [&](const Image& each) { return each.block < first; });
        for (; image != images_.end() && image->block < end; ++image) {
            const Pose<N, T>& frame = step_.scratch.views[image->view].body_frame;
            Row& own = rows[image->row];
            Row& seen = rows[row_of(*image)];
            if (!turns(frame)) {
                (is_back ? own : seen) = is_back ? seen : own;
                continue;
            }
            // Only the change is turned back, so that rounding does not build up in the velocity.
            const Twist<N, T> before = turned(frame.rotation, own.twist());
            if (is_back) own = Row::of(own.twist() + turned(frame.rotation.inverse(), seen.twist() - before));
            else seen = Row::of(before);
        }
    }

    const StepState<N, T>& step_;
    Scratch<Image>& images_;
};

}  // namespace GRAZE_NAMESPACE::detail
