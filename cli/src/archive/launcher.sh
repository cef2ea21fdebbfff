# shellcheck shell=bash
# The archive's config/launcher.sh, which has nothing to build. To be sourced.

source "$(dirname -- "${BASH_SOURCE[0]}")/jvm.sh"

# launch MODULE MAIN_CLASS ARGS...
launch() {
  local java options
  prepare_java "$DIFFEO_ROOT/lib/*"
  exec "${java[@]}" ${options[@]+"${options[@]}"} "${@:2}"
}
