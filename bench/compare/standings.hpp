// Each contender's best time on each workload, as a table and as a chart.
#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <map>
#include <ostream>
#include <string>

namespace compare {

class Standings {
public:
    void add(const std::string& workload, const std::string& contender, double nanoseconds, double check) {
        Row& row = rows_[workload];
        const bool is_ours = contender.starts_with("graze");
        Best& best = is_ours ? row.ours : row.peer;
        if (nanoseconds < best.nanoseconds) best = {contender, nanoseconds};
        (is_ours ? row.our_checks : row.peer_checks)[contender] = check;
    }

    /// Markdown. False if graze's answers to a workload are those of no peer.
    bool print_table(std::ostream& out) const {
        out << "\n| Workload | graze, ns | Fastest peer, ns | Ratio |\n|---|---|---|---|\n" << std::fixed;
        bool all_agree = true;
        double log_sum = 0;
        int count = 0;
        for (const auto& [workload, row] : rows_) {
            if (!row.is_race()) continue;
            const bool agrees = row.agrees(tolerance_of(workload));
            all_agree = all_agree && agrees;
            if (!workload.starts_with("batch") && row.peer.contender != "baseline") {
                log_sum += std::log(row.ratio());
                ++count;
            }
            out << "| " << workload << " | " << row.ours << " | " << row.peer << " | " << std::setprecision(2)
                << row.ratio() << (agrees ? "" : ", with other answers") << " |\n";
        }
        if (count > 0)
            out << "\nGeometric mean of " << count
                << " ratios, batches and plain loops aside: " << std::exp(log_sum / count) << '\n';
        return all_agree;
    }

    /// SVG, with a bar for each ratio on a scale that doubles.
    void print_chart(std::ostream& out) const {
        const auto place = [](double ratio) { return 270 + 90 * std::log2(std::clamp(ratio, 0.7, 16.0)); };
        const std::size_t height = 16 * rows_.size() + 50;
        out << std::fixed << std::setprecision(1) << "<svg xmlns='http://www.w3.org/2000/svg' width='690' height='"
            << height << "' font-family='sans-serif' font-size='11'>\n<rect width='100%' height='100%' fill='white'/>\n"
            << "<text x='270' y='16' font-weight='bold'>graze's speed over the fastest peer</text>\n";
        int y = 24;
        for (const auto& [workload, row] : rows_) {
            if (!row.is_race()) continue;
            const auto [left, right] = std::minmax({place(1), place(row.ratio())});
            y += 16;
            out << "<text x='210' y='" << y << "' text-anchor='end'>" << workload << "</text><rect x='" << left
                << "' y='" << y - 10 << "' width='" << right - left << "' height='12' fill='"
                << (row.ratio() < 1 ? "#c0392b" : "#2e7d9a") << "'/><text x='" << right + 4 << "' y='" << y << "'>"
                << std::setprecision(2) << row.ratio() << std::setprecision(1) << "x</text>\n";
        }
        out << "<path d='M270 26V" << y + 6 << "' stroke='black'/>\n</svg>\n";
    }

private:
    /// How far two checks may differ, as a share of the peer's.
    static double tolerance_of(const std::string& workload) {
        if (workload.starts_with("broad")) return 0;
        return workload == "step3/debris" ? 0.02 : 0.01;  // Which bodies roll off a ledge is a matter of chance.
    }

    struct Best {
        std::string contender;
        double nanoseconds = std::numeric_limits<double>::infinity();

        friend std::ostream& operator<<(std::ostream& out, const Best& best) {
            out << std::setprecision(best.nanoseconds < 100 ? 1 : 0) << best.nanoseconds;
            if (best.contender == "graze") return out;
            return out << ' ' << best.contender.substr(best.contender.starts_with("graze_") ? 6 : 0);
        }
    };

    struct Row {
        Best ours;
        Best peer;
        std::map<std::string, double> our_checks;
        std::map<std::string, double> peer_checks;

        [[nodiscard]] bool is_race() const { return !our_checks.empty() && !peer_checks.empty(); }
        [[nodiscard]] double ratio() const { return peer.nanoseconds / ours.nanoseconds; }

        [[nodiscard]] bool agrees(double tolerance) const {
            return std::ranges::all_of(our_checks, [&](const auto& our) {
                return std::ranges::any_of(peer_checks, [&](const auto& their) {
                    return std::abs(our.second - their.second) <= tolerance * std::abs(their.second);
                });
            });
        }
    };

    std::map<std::string, Row> rows_;
};

}  // namespace compare
