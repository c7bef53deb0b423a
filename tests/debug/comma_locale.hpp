#pragma once

#include <clocale>
#include <locale>
#include <string>

namespace test {

/// While it lives, streams write a decimal comma and group digits. So does `printf`, if the system has such a locale.
class CommaLocale {
public:
    CommaLocale() : before_(std::locale::global(std::locale(std::locale::classic(), new Punctuation))) {
        for (const char* name : {"de_DE.UTF-8", "fr_FR.UTF-8", "German"}) {
            if (std::setlocale(LC_NUMERIC, name) != nullptr) break;
        }
    }

    CommaLocale(const CommaLocale&) = delete;
    CommaLocale& operator=(const CommaLocale&) = delete;

    ~CommaLocale() {
        std::locale::global(before_);
        static_cast<void>(std::setlocale(LC_NUMERIC, "C"));
    }

private:
    struct Punctuation : std::numpunct<char> {
        [[nodiscard]] char do_decimal_point() const override { return ','; }
        [[nodiscard]] char do_thousands_sep() const override { return '.'; }
        [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };

    std::locale before_;
};

}  // namespace test
