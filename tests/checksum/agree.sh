# Sourced by `.ci/determinism`, `.ci/minimum` and `.ci/cross`.

# A fixed number, so that a machine with one core shares the work between threads too.
export RAYON_NUM_THREADS=3
expected=
# Where `.ci/determinism` leaves its checksum.
native_checksum=../../target/checksum.txt

# agree NAME COMMAND...: exits unless the command prints the same checksum as the first one did.
agree() {
    name=$1
    shift
    checksum=$("$@")
    echo "${checksum:?$name printed no checksum}  $name"
    if [ "$checksum" != "${expected:=$checksum}" ]; then
        echo "error: this build gives other bits than the first" >&2
        exit 1
    fi
}
