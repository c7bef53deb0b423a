#!/usr/bin/env bash
# check.sh PROGRAM FOLDER: drives the testbed under Xvfb with a scripted mouse and keyboard, saves screenshots in FOLDER,
# and fails unless each feature has its effect. It waits for what the testbed reports, never for a fixed time.
set -euo pipefail
export LC_ALL=C
program=$(realpath "$1")
mkdir -p "$2"
cd "$2"
rm -f display report
patience=120 # Seconds, for each wait.

fail() {
    echo "graze: testbed check: $*" >&2
    [[ ! -f report ]] || { cp report failure.txt && capture | pnmtopng >failure.png && echo "See failure.png and failure.txt in $PWD" >&2; }
    exit 1
}

# Prints an awk expression, in which v("key") is a number of the latest report and s("key") a text.
value() {
    awk '{ key = $1; sub(/^[^ ]+ /, ""); all[key] = $0 }
        function s(key) { if (!(key in all)) exit 1; return all[key] }
        function v(key) { return s(key) + 0 }
        function abs(x) { return x < 0 ? -x : x }
        function gap(axis) { return v("marble." axis) - v("ball." axis) }
        function apart() { return sqrt(gap("x") ^ 2 + gap("y") ^ 2 + gap("z") ^ 2) }
        END { result = ('"$1"'); print result }' report 2>/dev/null
}

# expect WHAT CONDITION
expect() {
    local deadline=$((SECONDS + patience))
    until [[ $(value "$2") == 1 ]]; do
        kill -0 "$app" 2>/dev/null || fail "it quit before this held: $1"
        ((SECONDS < deadline)) || fail "this never held: $1"
        sleep 0.03
    done
}

next_frames() { expect "frames go on" "v(\"frame\") >= $(value 'v("frame")') + 2"; }

move_to() {
    xdotool mousemove "$1" "$2"
    expect "the mouse arrives" "v(\"mouse.x\") == $1 && v(\"mouse.y\") == $2"
}

# Prints the pixel of a control or a shape, moved by DX and DY.
place() {
    expect "$1 is shown" "v(\"at.$1.x\") > 0"
    value "int(v(\"at.$1.x\") + ${2:-0}) \" \" int(v(\"at.$1.y\") + ${3:-0})"
}

# drag BUTTON "X Y" "X Y"
# shellcheck disable=SC2086
drag() {
    move_to $2
    xdotool mousedown "$1"
    expect "the button is down" 'v("pressed")'
    move_to $3
    xdotool mouseup "$1"
    expect "the button is up" '!v("pressed")'
    next_frames
}

click() {
    local pixel
    pixel=$(place "$1")
    drag 1 "$pixel" "$pixel"
}

capture() { xwd -root -silent | xwdtopnm 2>/dev/null | pnmdepth 255; }

shot() {
    next_frames
    capture >shot.ppm
    pnmtopng shot.ppm >"$1.png" 2>/dev/null
}

# How many pixels of the view in the last shot have the red of a contact.
red_pixels() { pnmcut -left 300 shot.ppm | ppmhist -noheader | awk '$1 == 240 && $2 == 68 && $3 == 56 { n = $5 } END { print n + 0 }'; }

passed() { echo "ok: $*"; }

check_dragging() {
    local scene=$1 before
    click "${scene}_shapes"
    expect "the scene opens with the box in the capsule" "v(\"dimension\") == ${scene%D} && v(\"capsule.depth\") > 0"
    drag 1 "$(place capsule 15 0)" "$(place capsule 15 -70)"
    expect "the capsule is dragged clear" 's("selected") == "capsule" && v("contacts") == 0'
    shot "$scene-apart"
    (($(red_pixels) == 0)) || fail "a contact is drawn where there is none"

    drag 1 "$(place marble)" "$(place ball 45 -20)"
    expect "the depth is what the radii leave of the distance" \
        's("selected") == "marble" && v("ball.depth") > 0.1 && abs(v("ball.depth") - (1 + 0.6 - apart())) < 0.001'
    expect "the normal runs through the centers" \
        'abs(v("ball.normal.x") * gap("x") + v("ball.normal.y") * gap("y") + v("ball.normal.z") * gap("z") + apart()) < 0.001'
    shot "$scene-contact"
    (($(red_pixels) > 30)) || fail "the contact is not drawn"

    before=$(value 'v("hull.x")')
    drag 3 "$(place hull)" "$(place hull 60 0)"
    expect "the hull turns where it is" "abs(abs(v(\"hull.angle\")) - 0.6) < 0.001 && v(\"hull.x\") == $before"

    before=$(value 'v("eye.x")')
    drag 1 "1150 30" "1100 40"
    expect "the view follows a drag" "v(\"eye.x\") != $before"
    before=$(value 'v("eye.z")')
    xdotool click 4
    expect "the wheel zooms in" "v(\"eye.z\") < $before"
    shot "$scene-turned"
    passed "$scene: drag, turn, depth, normal and view"
}

check_debris() {
    local scene=$1
    click "${scene}_debris"
    expect "the debris lands" "v(\"dimension\") == ${scene%D} && v(\"colliders\") > 40 && v(\"contacts\") > 20"
    expect "five seconds pass, and things fall asleep" 'v("steps") > 300 && v("asleep") > 0'
    expect "none of it has left the level" 'v("fallen") == 0'
    shot "$scene-debris"
    passed "$scene: debris stays on its level"
}

# hold KEY WHAT CONDITION
hold() {
    xdotool keydown "$1"
    expect "$2" "$3"
    xdotool keyup "$1"
}

check_games() {
    local colliders
    click 2D_game
    expect "the platformer starts" 'v("dimension") == 2 && v("grounded") && v("player.x") < 1'
    colliders=$(value 'v("colliders")')
    hold Right "the player runs, and takes a coin" "v(\"player.x\") > 2.5 && v(\"colliders\") == $colliders - 1"
    hold space "the player jumps" 'v("player.y") > 1.5 && !v("paused")'
    hold Down "the player crouches" 'v("crouching") && v("grounded")'
    shot 2D-game

    click 3D_game
    expect "the first-person game starts" 'v("dimension") == 3 && v("grounded") && v("player.x") < -18'
    shot 3D-game
    hold w "the player climbs the stairs" 'v("player.y") > 1.9'
    colliders=$(value 'v("colliders")')
    hold f "a grenade is thrown" "v(\"colliders\") == $colliders + 1"
    hold c "the player crouches" 'v("crouching")'
    passed "both games, from the keyboard"
}

check_pausing() {
    local steps
    click 2D_pile
    expect "bodies fall on the ground" 'v("colliders") > 50 && v("steps") > 30 && v("contacts") > 0'
    click Pause
    expect "it pauses" 'v("paused")'
    steps=$(value 'v("steps")')
    next_frames
    expect "time stands still" "v(\"steps\") == $steps"
    click Step
    expect "the button makes one step" "v(\"steps\") == $steps + 1"
    xdotool key n
    expect "the key makes one step" "v(\"steps\") == $steps + 2 && v(\"paused\")"
    expect "each stage has its time" 'v("time.Broadphase") > 0 && v("time.Narrowphase") > 0 && v("time.Motion") > 0 && v("time.Rays") > 0'
    shot 2D-pile
    click Restart
    expect "it restarts" 'v("steps") == 0'
    passed "pause, step, restart and the times"
}

check_broadphases() {
    local scene=$1 tree=$2 name found cells
    click "${scene}_swarm"
    expect "the swarm has contacts" "v(\"dimension\") == ${scene%D} && v(\"colliders\") == 500 && v(\"contacts\") > 20"
    found=$(value 'v("pairs") " " v("contacts")')
    for name in Grid "$tree" BVH; do
        cells=$(value 'v("cells")')
        click "$name"
        expect "$name has cells of its own, which are drawn" "v(\"cells\") != $cells && v(\"guide_lines\") >= 4 * v(\"cells\") && v(\"cells\") > 8"
        expect "$name finds the same pairs and contacts" "(v(\"pairs\") \" \" v(\"contacts\")) == \"$found\""
        shot "$scene-$name"
    done
    passed "$scene: three broadphases"
}

check_loading() {
    rm -f tray.obj
    click path
    xdotool type tray.obj
    expect "the path is typed" 's("path") == "tray.obj"'
    click Load
    expect "a missing file is named, and the scene stays" 's("message") ~ /cannot load tray.obj/ && v("colliders") == 500'
    printf 'v 0 -1 0\nv -5 0 -5\nv 5 0 -5\nv 5 0 5\nv -5 0 5\nf 1 3 2\nf 1 4 3\nf 1 5 4\nf 1 2 5\n' >tray.obj
    click Load
    expect "the model is loaded" 's("message") == "tray.obj: 4 triangles" && v("colliders") < 500 && v("contacts") == 0'
    xdotool key space
    expect "bodies land on the model" 'v("contacts") > 0 && v("steps") > 20'
    xdotool key space
    expect "the key pauses" 'v("paused")'
    shot model
    passed "loading an OBJ file"
}

check_printing() {
    click 3D_shapes
    click Copy_as_C++
    grep -q 'selected = placed(AnyShape3f(Obb3f{' output && grep -q Capsule3f output || fail "the two shapes are not printed"
    click Rays
    expect "rays are drawn" 'v("guide_lines") >= 24'
    click 3D_pile
    click Step
    expect "the pile opens" 'v("colliders") > 40 && v("steps") == 1'
    shot 3D-pile
    passed "printing and rays"
}

Xvfb -displayfd 3 -screen 0 1200x720x24 -nolisten tcp -r 3>display 2>xvfb.log &
server=$!
trap 'kill ${app:-} $server 2>/dev/null || true; wait' EXIT
until [[ -s display ]]; do
    kill -0 "$server" 2>/dev/null && ((SECONDS < patience)) || fail "Xvfb did not start: $(cat xvfb.log)"
    sleep 0.1
done
DISPLAY=:$(<display)
export DISPLAY
unset WAYLAND_DISPLAY
LIBGL_ALWAYS_SOFTWARE=1 "$program" --report report >output &
app=$!
expect "the window opens" 'v("frame") > 0'
xdotool search --name 'graze testbed' windowfocus

check_dragging 2D
check_dragging 3D
check_debris 2D
check_debris 3D
check_games
check_pausing
click Cells
check_broadphases 2D Quadtree
check_broadphases 3D Octree
click Cells
check_loading
check_printing
rm shot.ppm
echo "The screenshots are in $PWD"
