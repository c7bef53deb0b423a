#pragma once

// Makes a dynamic broadphase out of spatial indices that are built in bulk.
//
// Building a BVH or a grid in one pass is much cheaper per box than inserting boxes one by one, but most boxes of a
// scene do not move. So the boxes are kept in a stack of layers that shrink geometrically, and an update rebuilds only
// the top. This is the logarithmic method (Bentley and Saxe, "Decomposable Searching Problems I", 1980), with the boxes
// that keep moving held apart from those at rest.
//
//     top      [ moving ]                            hot: refitted or rebuilt at each update
//              [ at rest  . ]                        cold: its pairs are cached
//     bottom   [ at rest    .      .          ]      cold; "." is the hole that an edited box left

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/core/executor.hpp>
#include <graze/core/inline_vector.hpp>
#include <graze/detail/broadphase/box_index.hpp>
#include <graze/detail/broadphase/layout_pairs.hpp>
#include <graze/detail/broadphase/proxy_table.hpp>
#include <graze/detail/bvh/bvh_split.hpp>
#include <graze/detail/core/prefetch.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

enum class PairScope : std::uint8_t { All, Moved };

struct UserPair {
    std::uint64_t a;
    std::uint64_t b;
};

/// Returns false to stop. Other workers may then call it a little longer.
using UserPairSink = FunctionRef<bool(std::span<const UserPair>, std::size_t worker)>;

/// A broadphase's boxes, in a stack of layers that each have their own index.
///
/// An edited box leaves a hole in its layer and joins a new one on top. Layers of like size merge, which keeps them
/// few. The top layers in which most boxes move are hot: they are refitted or rebuilt whole, and only they hold boxes
/// with `moved_flag`. So an update costs in proportion to its edits, averaged over the merges. The pairs of the cold
/// layers are found once and kept, since they only ever lose boxes.
template <int N, Scalar T, class Index>
class BoxLayers {
    // As a constraint, this would instantiate every index wherever its entry points are declared.
    static_assert(BoxIndex<Index, N, T>);

public:
    struct Layer {
        typename Index::Layout layout;
        std::size_t live = 0;  ///< Its boxes, holes aside.
    };

    BoxLayers(Index index, std::pmr::memory_resource* memory)
        : table_(memory), index_(std::move(index)), blocks_(memory) {}

    /// A copy gets the same capacity, so that it too can be updated and assigned to without allocating.
    BoxLayers(const BoxLayers& other)
        : table_(other.table_),
          index_(other.index_),
          blocks_(other.blocks_),
          layers_(other.layers_),
          first_hot_(other.first_hot_),
          too_many_pairs_(other.too_many_pairs_),
          capacity_(other.capacity_) {
        reserve();
    }

    /// Moving leaves the source empty, and ready for use.
    BoxLayers(BoxLayers&& other) noexcept : BoxLayers(std::move(other.index_), other.blocks_.memory()) {
        take_boxes(other);
    }

    BoxLayers& operator=(const BoxLayers&) = default;
    BoxLayers& operator=(BoxLayers&& other) noexcept {
        if (this == &other) return *this;
        index_ = std::move(other.index_);
        take_boxes(other);
        return *this;
    }

    ~BoxLayers() = default;

    [[nodiscard]] ProxyTable<N, T>& table() { return table_; }
    [[nodiscard]] const ProxyTable<N, T>& table() const { return table_; }
    [[nodiscard]] const Index& index() const { return index_; }
    [[nodiscard]] const BoxBlock<N, T>* blocks() const { return blocks_.data(); }
    [[nodiscard]] std::span<const Layer> layers() const { return layers_; }

    void update(ExecutorRef executor) {
        clear_moved_flags();
        if (!edits().empty()) apply_edits(executor);
        cache_cold_pairs();
    }

    void find_pairs(PairScope scope, ExecutorRef executor, UserPairSink sink) const {
        const auto on_worker = [&](std::span<const PositionPair> pairs, std::size_t worker) {
            std::array<UserPair, pair_batch_size> users;
            return sink(std::span(users).first(look_up(pairs, scope, users)), worker);
        };
        const auto on_caller = [&](std::span<const PositionPair> pairs) { return on_worker(pairs, 0); };
        for (std::size_t layer = scope == PairScope::Moved ? first_hot_ : 0; layer < layers_.size(); ++layer) {
            const bool is_cached = layer < table_.edits().cached_layer_count();
            if (!(is_cached ? table_.edits().for_each_cached_pair(layer, on_caller)
                            : find_pairs_of(layer, executor, on_worker)))
                return;
        }
    }

private:
    using Entry = BoxEntry<N, T>;
    using Counts = std::array<std::size_t, max_layers>;  ///< One for each layer.

    /// A layer merges with those above it unless it holds more than this many times their boxes.
    static constexpr std::size_t merge_ratio = 4;

    /// Positions that hold no box: each layer may leave a block's worth unused inside it, and another at its end.
    static constexpr std::size_t max_padding = 2 * lane_count * max_layers;

    /// Storing a box takes nanoseconds, so a task needs thousands of them to be worth scheduling.
    static constexpr std::size_t edits_per_task = 2048;
    static constexpr std::size_t blocks_per_task = edits_per_task / lane_count;

    struct Capacity {
        std::size_t slot_count = 0;
        std::size_t positions = 0;
    };

    [[nodiscard]] std::span<Entry> edits() { return table_.edits().all(); }
    [[nodiscard]] Positions positions_of(std::size_t layer) const { return layers_[layer].layout.positions; }

    GRAZE_OWN_COPY void take_boxes(BoxLayers& other) {
        table_ = std::exchange(other.table_, ProxyTable<N, T>(other.blocks_.memory()));
        blocks_ = std::move(other.blocks_);
        layers_ = std::exchange(other.layers_, {});
        first_hot_ = std::exchange(other.first_hot_, 0);
        too_many_pairs_ = std::exchange(other.too_many_pairs_, max_layers);
        capacity_ = std::exchange(other.capacity_, {});
        other.index_.drop({});
    }

    /// Where the layer starts, or would start if it were the next.
    [[nodiscard]] std::uint32_t start_of(std::size_t layer) const {
        return layer == 0 ? 0 : static_cast<std::uint32_t>(padded_to_lanes(positions_of(layer - 1).end));
    }

    /// Writes the user values of the pairs in scope, and returns how many they are.
    std::size_t look_up(std::span<const PositionPair> pairs, PairScope scope, std::span<UserPair> users) const {
        const auto item_at = [blocks = blocks_.data()](std::uint32_t position) {
            return blocks[position / lane_count].items[position % lane_count];
        };
        const std::uint32_t wanted = scope == PairScope::Moved ? moved_flag : 0;
        std::size_t count = 0;
        for (const PositionPair pair : pairs) {
            const std::uint32_t a = item_at(pair.a);
            const std::uint32_t b = item_at(pair.b);
            users[count] = {a, b};
            // Keeps the pair without a branch, unless a box is gone or neither moved. Only `vacant` has the top bit.
            count += ((a | b) & (1U << 31U | wanted)) == wanted ? 1U : 0U;
        }
        // Each lookup may miss the cache, so only the pairs that were kept pay for one.
        for (UserPair& pair : users.first(count)) {
            pair = {table_.user(static_cast<std::uint32_t>(pair.a)), table_.user(static_cast<std::uint32_t>(pair.b))};
        }
        return count;
    }

    /// The pairs within a layer, and between it and those below. False if the sink stopped it.
    [[nodiscard]] bool find_pairs_of(std::size_t layer, ExecutorRef executor, WorkerSink sink) const {
        const LayoutPairs<N, T, Index> pairs(index_, blocks_.data(), executor, sink);
        bool keep_going = pairs.within(layers_[layer].layout);
        for (std::size_t lower = 0; keep_going && lower < layer; ++lower) {
            keep_going = pairs.between(layers_[layer].layout, layers_[lower].layout);
        }
        return keep_going;
    }

    /// The caches leave a quarter of the resting boxes' capacity free, so that only many edits can evict them.
    void cache_cold_pairs() {
        std::size_t resting = 0;
        for (std::size_t layer = 0; layer < std::min(first_hot_, too_many_pairs_); ++layer) {
            resting += layers_[layer].live;
            if (layer < table_.edits().cached_layer_count()) continue;
            const auto find = [&](PairSink sink) {
                static_cast<void>(find_pairs_of(
                    layer, {}, [&](std::span<const PositionPair> pairs, std::size_t) { return sink(pairs); }));
            };
            if (!table_.edits().cache_pairs(resting - resting / 4, find)) too_many_pairs_ = layer;
        }
    }

    GRAZE_OWN_COPY void drop_caches_from(std::size_t layer) {
        table_.edits().drop_caches_from(layer);
        // The layer that did not fit is about to change, so it deserves another try.
        if (layer <= too_many_pairs_) too_many_pairs_ = max_layers;
    }

    void apply_edits(ExecutorRef executor) {
        plan_capacity();
        const Counts moved = count_edits();
        first_hot_ = find_first_hot(moved);
        drop_caches_from(first_hot_);
        std::size_t kept = first_hot_;
        if constexpr (RefittingIndex<Index, N, T>) kept = refit_hot(moved, executor);
        else vacate_edited();
        rebuild_from(kept, executor);
    }

    /// Only hot layers hold flags. Afterwards all layers count as cold, until the edits show which are still moving.
    void clear_moved_flags() {
        const std::size_t end = start_of(layers_.size()) / lane_count;
        for (std::size_t block = start_of(first_hot_) / lane_count; block < end; ++block) {
            for (std::uint32_t& item : blocks_[block].items) item = item == vacant ? vacant : item & ~moved_flag;
        }
        first_hot_ = layers_.size();
    }

    /// The capacity depends on the number of boxes alone, with a quarter more positions for holes. So no pattern of
    /// motion can cause an allocation.
    void plan_capacity() {
        // About 3% extra, so that a few insertions do not reallocate. A scene that outgrows that may well go on
        // growing, so it gets half as much again, which bounds what an arena loses to the old arrays.
        const auto with_headroom = [](std::size_t count, std::size_t old) {
            return std::max(count + count / 32 + 32, old + old / 2);
        };
        const std::size_t positions = table_.size() + table_.size() / 4 + max_padding;
        if (table_.slot_count() > capacity_.slot_count)
            capacity_.slot_count = with_headroom(table_.slot_count(), capacity_.slot_count);
        if (positions > capacity_.positions) capacity_.positions = with_headroom(positions, capacity_.positions);
        reserve();
    }

    GRAZE_OWN_COPY void reserve() {
        if (capacity_.positions == 0) return;
        if (table_.slot_count() <= capacity_.slot_count) table_.fit(capacity_.slot_count);
        // For rounding up to whole blocks, and for the two that `PairBatch` reads past the end.
        constexpr std::size_t spare_blocks = 8;
        blocks_.reserve(capacity_.positions / lane_count + spare_blocks);
        index_.reserve(capacity_.positions);
    }

    /// Takes edited boxes out of each layer's `live`, and returns how many of them moved. Removals end here.
    Counts count_edits() {
        for (std::size_t i = 0; i < edits().size();) {
            Entry& edit = edits()[i];
            if ((edit.item & moved_flag) != 0) {
                ++i;
                continue;
            }
            std::size_t layer = 0;
            while (edit.note >= positions_of(layer).end) ++layer;
            --layers_[layer].live;
            vacate(edit.note);
            table_.release(edit.item);
            table_.edits().erase(i);
        }
        Counts moved{};
        for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
            const Positions positions = positions_of(layer);
            std::size_t count = 0;
            // The unsigned difference tests both ends of the range at once.
            for (const Entry& edit : edits()) count += edit.note - positions.begin < positions.size() ? 1U : 0U;
            moved[layer] = count;
            layers_[layer].live -= count;
        }
        return moved;
    }

    /// The lowest layer that has mostly moved, both by itself and together with all above it.
    [[nodiscard]] std::size_t find_first_hot(const Counts& moved) const {
        // Three quarters. A hot layer is processed whole, which then costs at most a third more than its edits.
        const auto is_most = [](std::size_t part, std::size_t whole) { return 4 * part >= 3 * whole; };
        std::size_t first = layers_.size();
        std::size_t moved_above = 0;
        std::size_t size_above = 0;
        for (std::size_t layer = layers_.size(); layer-- > 0;) {
            moved_above += moved[layer];
            size_above += positions_of(layer).size();
            if (is_most(moved[layer], positions_of(layer).size()) && is_most(moved_above, size_above)) first = layer;
        }
        return first;
    }

    void vacate(std::uint32_t position) { blocks_[position / lane_count].vacate(position % lane_count); }

    /// Clears the old positions of edited boxes, except in top layers that are now empty and will be dropped whole.
    void vacate_edited() {
        std::size_t occupied = layers_.size();
        while (occupied > first_hot_ && layers_[occupied - 1].live == 0) --occupied;
        const std::uint32_t end = start_of(occupied);
        if (end == 0) return;
        for (const Entry& edit : edits()) {
            if (edit.note < end) vacate(edit.note);
        }
    }

    /// Moves the boxes of hot layers in place, and returns how many layers need no rebuilding.
    std::size_t refit_hot(const Counts& moved, ExecutorRef executor) {
        // Edits come in the caller's order, so their blocks are scattered, and must be requested well ahead.
        constexpr std::size_t prefetch_distance = 16;
        const Positions hot{start_of(first_hot_), start_of(layers_.size())};
        executor.parallel_for(
            edits().size(), edits_per_task, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                const std::span<const Entry> part = edits().subspan(begin, end - begin);
                for (std::size_t i = 0; i < part.size(); ++i) {
                    if (i + prefetch_distance < part.size())
                        prefetch_item(blocks_.data(), part[i + prefetch_distance].note / lane_count);
                    const Entry& edit = part[i];
                    if (edit.note < hot.begin) vacate(edit.note);
                    if (edit.note - hot.begin >= hot.size()) continue;
                    blocks_[edit.note / lane_count].set(edit.note % lane_count, edit.planes, edit.item);
                    table_.set_position(edit.item, edit.note);
                }
            });
        // What remains are new boxes, and boxes that have left a cold layer.
        table_.edits().truncate(
            partition_entries<N, T>(edits(), [hot](const Entry& edit) { return edit.note - hot.begin >= hot.size(); }));

        for (std::size_t layer = first_hot_; layer < layers_.size(); ++layer) layers_[layer].live += moved[layer];
        std::size_t kept = first_hot_;
        while (kept < layers_.size() && index_.refit(layers_[kept].layout, blocks_.data())) ++kept;
        return kept;
    }

    /// Makes one new layer of the edits and of the layers from `kept` on, and merges others where that is due.
    void rebuild_from(std::size_t kept, ExecutorRef executor) {
        pop_layers_from(kept);
        while (layers_.size() > first_hot_ && layers_.back().live <= merge_ratio * edits().size()) {
            pop_layers_from(layers_.size() - 1);
        }
        const bool compact = needs_compacting();
        if (compact) pop_layers_from(first_hot_);
        // Whatever is popped from here on is at rest. It gets a cold layer of its own, below the moving boxes.
        const std::size_t moving = edits().size();

        if (layers_.size() == first_hot_) {
            pop_layers_from(compact ? 0 : find_first_to_merge());
            push_layer(edits().subspan(moving), executor);
            first_hot_ = layers_.size();
        }
        push_layer(edits().first(moving), executor);
        table_.edits().truncate(0);
    }

    /// Whether the new layer would not fit, or holes take up more than half of the positions.
    [[nodiscard]] bool needs_compacting() {
        const std::size_t end = start_of(layers_.size()) + edits().size();
        return end > capacity_.positions || end > 2 * table_.size() + max_padding || layers_.size() == max_layers;
    }

    /// The lowest cold layer that is due to merge with those above it. Empty top layers count as merging.
    [[nodiscard]] std::size_t find_first_to_merge() const {
        std::size_t top = layers_.size();
        while (top > 0 && layers_[top - 1].live == 0) --top;
        if (top == 0) return 0;
        std::size_t first = top - 1;
        for (std::size_t above = layers_[first].live; first > 0 && layers_[first - 1].live <= merge_ratio * above;) {
            above += layers_[--first].live;
        }
        return first + 1 == top ? top : first;
    }

    /// Pops those layers, and appends their boxes to the edits.
    void pop_layers_from(std::size_t first) {
        if (first == layers_.size()) return;
        drop_caches_from(first);
        for (const Layer& layer : layers().subspan(first)) {
            if (layer.live == 0) continue;
            for (std::uint32_t position = layer.layout.positions.begin; position < layer.layout.positions.end;
                 ++position) {
                const BoxBlock<N, T>& block = blocks_[position / lane_count];
                const std::size_t lane = position % lane_count;
                if (block.items[lane] == vacant) continue;
                table_.edits().append() = {planes_of(block.box(lane)), block.items[lane], 0};
            }
        }
        index_.drop(layers_[first].layout);
        layers_.truncate(first);
    }

    void push_layer(std::span<Entry> entries, ExecutorRef executor) {
        if (entries.empty()) return;
        const std::size_t first = start_of(layers_.size()) / lane_count;
        layers_.push_back({index_.arrange(entries, start_of(layers_.size())), entries.size()});
        const std::size_t end = start_of(layers_.size()) / lane_count;
        blocks_.resize_for_overwrite(end);
        // `PairBatch` may read two blocks past the last one in use.
        blocks_.resize(end + 2, BoxBlock<N, T>::empty());

        // Scattering an index and then gathering the box misses the cache less than scattering all of its planes.
        for (std::size_t block = first; block < end; ++block) blocks_[block].items.fill(vacant);
        // An iteration is only two stores, so it takes many to cover a cache miss.
        constexpr std::uint32_t prefetch_distance = 32;
        for (std::uint32_t i = 0; i < entries.size(); ++i) {
            if (i + prefetch_distance < entries.size())
                prefetch_item(blocks_[entries[i + prefetch_distance].note / lane_count].items.data(), 0);
            blocks_[entries[i].note / lane_count].items[entries[i].note % lane_count] = i;
            table_.set_position(entries[i].item, entries[i].note);
        }
        executor.parallel_for(end - first, blocks_per_task,
                              [&](std::size_t begin, std::size_t stop, std::size_t /*worker*/) {
                                  gather(entries, std::span(blocks_).subspan(first + begin, stop - begin));
                              });
    }

    /// Replaces each item, an index into `entries`, by that entry.
    static void gather(std::span<const Entry> entries, std::span<BoxBlock<N, T>> blocks) {
        // In blocks, of eight entries each.
        constexpr std::size_t prefetch_distance = 4;
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            BoxBlock<N, T>& block = blocks[index];
            const BoxBlock<N, T>& ahead = blocks[std::min(index + prefetch_distance, blocks.size() - 1)];
            for (std::size_t lane = 0; lane < lane_count; ++lane) {
                prefetch_item(entries.data(), ahead.items[lane]);
                const std::uint32_t source = block.items[lane];
                if (source == vacant) block.vacate(lane);
                else block.set(lane, entries[source].planes, entries[source].item);
            }
        }
    }

    ProxyTable<N, T> table_;
    Index index_;
    Array<BoxBlock<N, T>> blocks_;
    InlineVector<Layer, max_layers> layers_;
    std::size_t first_hot_ = 0;
    std::size_t too_many_pairs_ = max_layers;  ///< The layer whose pairs did not fit in the cache, if any.
    Capacity capacity_;
};

}  // namespace GRAZE_NAMESPACE::detail
