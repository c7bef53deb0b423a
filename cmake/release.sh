# shellcheck shell=bash
# `cmake/run release`: the source archive of the last commit, and the vcpkg port and Conan recipe that fetch it, laid out
# as their public indexes want them. It needs tools.sh.

# Prints a file without the lines that serve a checkout alone, and with the second argument in their place.
for_an_archive() {
    replacement=${2:-} awk '
        /# Checkout only/ { skips = 1; if (ENVIRON["replacement"] != "") print ENVIRON["replacement"] }
        !skips { print }
        /# End of checkout only/ { skips = 0 }' "$1"
}

# write_port FOLDER HOMEPAGE URL ARCHIVE
write_port() {
    mkdir -p "$1"
    cp "$root/cmake/vcpkg/graze/usage" "$1"
    sed -e '/"[$]comment"/d' -e "s|^  \"license\"|  \"homepage\": \"$2\",\n&|" "$root/cmake/vcpkg/graze/vcpkg.json" >"$1/vcpkg.json"
    for_an_archive "$root/cmake/vcpkg/graze/portfile.cmake" "vcpkg_download_distfile(ARCHIVE
  URLS \"$3\"
  FILENAME \"${4##*/}\"
  SHA512 $(sha512sum <"$4" | cut -d ' ' -f 1))
vcpkg_extract_source_archive(SOURCE_PATH ARCHIVE \"\${ARCHIVE}\")" >"$1/portfile.cmake"
}

# write_recipe FOLDER HOMEPAGE URL ARCHIVE
write_recipe() {
    mkdir -p "$1/all/test_package"
    printf 'versions:\n  "%s":\n    folder: all\n' "$(version)" >"$1/config.yml"
    printf 'sources:\n  "%s":\n    url: "%s"\n    sha256: "%s"\n' "$(version)" "$3" "$(sha256sum <"$4" | cut -d ' ' -f 1)" \
        >"$1/all/conandata.yml"
    for_an_archive "$root/cmake/conan/conanfile.py" | sed -e '/^import re$/d' -e "s|^    license = .*|&\n    homepage = \"$2\"|" \
        -e 's|^    topics = |    url = "https://github.com/conan-io/conan-center-index"\n&|' >"$1/all/conanfile.py"
    cp "$root/cmake/conan/test_package/conanfile.py" "$1/all/test_package"
    cp "$root/tests/packages/game/main.cpp" "$1/all/test_package"
    sed 's|[./]*tests/packages/game/||' "$root/cmake/conan/test_package/CMakeLists.txt" >"$1/all/test_package/CMakeLists.txt"
}

# release HOMEPAGE ARCHIVE_URL [FOLDER]
release() {
    local address='^[a-z]+://[^[:space:]"|&\;$]+$'
    [[ ${1:-} =~ $address && ${2:-} =~ $address ]] || fail "release takes the project's home page, and the URL that the archive will have"
    git -C "$root" diff --quiet HEAD || fail "there are changes that are not committed, and so would not be in the archive"
    local folder=${3:-$root/build/release}
    local archive=$folder/graze-$(version)-source.tar.gz
    mkdir -p "$folder"
    git -C "$root" archive --prefix="graze-$(version)/" -o "$archive" HEAD
    write_port "$folder/ports/graze" "$1" "$2" "$archive"
    write_recipe "$folder/recipes/graze" "$1" "$2" "$archive"
    echo "Put $archive at $2. The port and the recipe are beside it."
}
