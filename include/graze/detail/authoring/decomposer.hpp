#pragma once

// Approximate convex decomposition of a triangle mesh.
//
// The piece whose hull stands furthest from the solid (hull_error.hpp) is cut by a plane (cut_search.hpp), until there
// are well more pieces than the budget. Their hulls are then merged down to the budget (hull_merger.hpp), which undoes
// the cuts that only led to better ones. V-HACD and CoACD have the same two phases.
//
// No single cut opens a window, so a greedy search cannot see the cuts that do. A model of flat faces is therefore
// first cut along those alone. Only if that gives no exact fit is it also cut freely.

#include <graze/authoring/decompose_options.hpp>
#include <graze/core/function_ref.hpp>
#include <graze/detail/authoring/cut_search.hpp>
#include <graze/detail/authoring/hull_merger.hpp>
#include <graze/detail/core/memory.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Counts steps for a progress callback. The total is an estimate, so the count stops short of it until the end.
class ProgressMeter {
public:
    using Report = FunctionRef<bool(std::size_t, std::size_t)>;

    ProgressMeter(Report report, std::size_t total) : report_(report), total_(total) {}

    /// False if the callback cancels.
    [[nodiscard]] bool advance(std::size_t steps = 1) {
        done_ = std::min(done_ + steps, total_ - 1);
        return report_(done_, total_);
    }

    [[nodiscard]] bool finish() { return report_(total_, total_); }

private:
    Report report_;
    std::size_t total_;
    std::size_t done_ = 0;
};

/// Runs both phases on a solid in a work frame.
template <Scalar W>
class Decomposer {
public:
    using Parts = ResourceVector<ConvexPart<W>>;

    /// About how often `run` advances its meter.
    [[nodiscard]] static std::size_t step_count(std::size_t max_hulls) {
        return steps_per_piece * (piece_limit(max_hulls, CutStyle::Faces) + piece_limit(max_hulls, CutStyle::Free));
    }

    /// All arguments must outlive this.
    Decomposer(MeshSolid<W>& solid, ErrorGauge<W>& gauge, const DecomposeOptions<W>& options, ProgressMeter& meter)
        : solid_(&solid), gauge_(&gauge), options_(&options), meter_(&meter) {}

    /// None if cancelled.
    [[nodiscard]] std::optional<Parts> run(const Surface<W>& surface) {
        const MeshPiece<W> whole = MeshPiece<W>::whole(surface, *solid_, *gauge_);
        const W volume = whole.hull.moments.volume;
        const W size = math::max_component(whole.hull.bounds.max - whole.hull.bounds.min);
        // Larger values change nothing, and would leave the range of `Fixed`.
        const W excess = math::min(options_->allowed_excess, W(100));
        solid_volume_ = math::max(volume - whole.excess, W(0));
        allowance_ = {solid_volume_ * excess + volume * volume_rounding,
                      size * excess * distance_per_excess + probe_depth<W>};

        Parts best(options_->memory);
        if (is_faceted(face_planes(whole, *solid_, face_limit()))) {
            if (!attempt(whole, CutStyle::Faces, best)) return std::nullopt;
            if (worst_error(best) <= probe_depth<W>) return best;
        } else {
            stride_ = 2;
        }
        if (!attempt(whole, CutStyle::Free, best)) return std::nullopt;
        return best;
    }

private:
    using Pieces = ResourceVector<MeshPiece<W>>;

    /// For the progress: a piece is cut off, has its merges listed, and half as often is merged and listed again.
    static constexpr std::size_t steps_per_piece = 3;

    /// The relative error of a volume. It must not keep two halves of a box apart.
    static constexpr W volume_rounding = constant<W>(0x1p-18);

    /// The allowed distance as a fraction of the model's size, for each unit of `allowed_excess`. A ring reaches both
    /// limits at about the same number of hulls.
    static constexpr W distance_per_excess = constant<W>(0.1);

    /// Even a small budget leaves the merging a choice. The plane of a face also cuts the walls beyond it, so that
    /// style needs more pieces.
    [[nodiscard]] static std::size_t piece_limit(std::size_t max_hulls, CutStyle style) {
        if (max_hulls == 1) return 1;
        return style == CutStyle::Faces ? 3 * max_hulls + 16 : 2 * max_hulls + 8;
    }

    /// Each face takes a cut, so there is no use in more of them than pieces. The cap bounds the time.
    [[nodiscard]] std::size_t face_limit() const {
        return std::min<std::size_t>(piece_limit(options_->max_hulls, CutStyle::Faces), 512);
    }

    [[nodiscard]] static W worst_error(const Parts& parts) {
        W worst(0);
        for (const ConvexPart<W>& part : parts) worst = math::max(worst, part.error);
        return worst;
    }

    /// Lower is better, and all fits within the allowance are equal. Hulls that overlap count as excess.
    [[nodiscard]] W score(const Parts& parts) const {
        W excess = -solid_volume_;
        for (const ConvexPart<W>& part : parts) excess += part.hull.moments.volume;
        return math::max(worst_error(parts), allowance_.distance) +
               volume_cost((excess - allowance_.volume) / W(options_->max_hulls));
    }

    /// Of two fits that are close enough, the one with fewer hulls wins.
    [[nodiscard]] bool is_better(const Parts& a, const Parts& b) const {
        const bool are_close = math::max(worst_error(a), worst_error(b)) <= allowance_.distance;
        return are_close && a.size() != b.size() ? a.size() < b.size() : score(a) < score(b);
    }

    [[nodiscard]] static W excess_of(const Pieces& pieces) {
        W sum(0);
        for (const MeshPiece<W>& piece : pieces) sum += piece.excess;
        return sum;
    }

    /// Decomposes in one style, and replaces `best` if that is empty or worse. False if cancelled.
    bool attempt(const MeshPiece<W>& whole, CutStyle style, Parts& best) {
        Pieces pieces(1, whole, options_->memory);
        if (!split(pieces, options_->max_hulls, style)) return false;
        // Merging is greedy too, and may end worse than the cuts were when they reached the budget.
        Parts at_budget = parts_of(pieces);
        if (!split(pieces, piece_limit(options_->max_hulls, style), style)) return false;

        HullMerger<W> merger(parts_of(pieces), *gauge_, options_->max_hulls,
                             {allowance_.volume - excess_of(pieces), allowance_.distance});
        while (merger.step()) {
            if (!meter_->advance(stride_)) return false;
        }
        Parts merged = std::move(merger).parts();
        if (best.empty() || is_better(merged, best)) best = std::move(merged);
        if (at_budget.size() <= options_->max_hulls && is_better(at_budget, best)) best = std::move(at_budget);
        return true;
    }

    /// Cuts until there are `limit` pieces or the fit is within the allowance. False if cancelled.
    bool split(Pieces& pieces, std::size_t limit, CutStyle style) {
        // A cut may fail or leave one piece, so the attempts have a cap of their own.
        for (std::size_t attempts = 0; pieces.size() < limit && attempts < 2 * limit; ++attempts) {
            const auto worst = next_to_cut(pieces);
            if (worst == pieces.end()) break;
            if (!meter_->advance(stride_)) return false;
            if (const std::optional<Cut<W>> cut = CutSearch<W>::best_for(*worst, *solid_, style, face_limit())) {
                const MeshPiece<W> piece = std::move(*worst);
                pieces.erase(worst);
                piece.split(*cut, *solid_, *gauge_, pieces);
            } else {
                worst->is_final = true;
            }
        }
        return true;
    }

    /// The piece that stands furthest out; once all are close enough, the one with most excess while that is too much.
    [[nodiscard]] auto next_to_cut(Pieces& pieces) const {
        const auto greatest = [&](auto measure, W floor) {
            auto found = pieces.end();
            for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
                if (piece->is_final || measure(*piece) <= floor) continue;
                floor = measure(*piece);
                found = piece;
            }
            return found;
        };
        const auto worst =
            greatest([](const MeshPiece<W>& piece) { return piece.error.distance; }, allowance_.distance);
        if (worst != pieces.end() || excess_of(pieces) <= allowance_.volume) return worst;
        return greatest([](const MeshPiece<W>& piece) { return piece.excess; }, W(0));
    }

    [[nodiscard]] Parts parts_of(const Pieces& pieces) const {
        Parts parts(options_->memory);
        for (const MeshPiece<W>& piece : pieces) parts.push_back({piece.hull, piece.outline, piece.error.distance});
        return parts;
    }

    MeshSolid<W>* solid_;
    ErrorGauge<W>* gauge_;
    const DecomposeOptions<W>* options_;
    ProgressMeter* meter_;
    Allowance<W> allowance_;
    W solid_volume_{};
    std::size_t stride_ = 1;  ///< A step counts twice if there is only one attempt.
};

}  // namespace GRAZE_NAMESPACE::detail
