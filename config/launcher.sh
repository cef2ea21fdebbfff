# shellcheck shell=bash
# Builds a module of this checkout and runs it. To be sourced; it works in the bash 3.2 of macOS.

source "$(dirname -- "${BASH_SOURCE[0]}")/jvm.sh"

# launch MODULE MAIN_CLASS ARGS...
# If the array LAUNCH_WARMUP_ARGS is set, a run with those arguments decides which classes are archived.
# LAUNCH_NEEDS may list the modules, beyond the library, whose changes call for a new build.
launch() {
  local module=$1 main_class=$2
  shift 2
  local target=$DIFFEO_ROOT/$module/target
  local jar=$target/diffeo4j-${module//\//-}.jar stamp=$target/launcher.stamp archive=$target/launcher.jsa
  local java options
  prepare_java "$jar:$target/lib/*"

  if is_stale; then (build_once) </dev/null >&2 || exit 1; fi
  if [[ -f $archive ]]; then java+=("-XX:SharedArchiveFile=$archive"); fi
  exec "${java[@]}" ${options[@]+"${options[@]}"} "$main_class" "$@"
}

# The functions below use the variables of launch.

# Folders are compared too, since deleting a file changes only its folder.
is_stale() {
  [[ -f $stamp && -f $jar && -d $target/lib ]] || return 0
  # A build by hand leaves the archive useless.
  [[ -f $archive && $jar -nt $archive ]] && return 0
  local name sources=("$DIFFEO_ROOT/pom.xml" "$DIFFEO_ROOT"/config/*.sh)
  for name in core-simd native-blas api ${LAUNCH_NEEDS:-} "$module"; do
    sources+=("$DIFFEO_ROOT/$name/pom.xml" "$DIFFEO_ROOT/$name/src/main")
  done
  [[ -n $(find "${sources[@]}" -newer "$stamp" -print -quit 2>/dev/null) ]]
}

# Both ends of `diffeo generate | diffeo train -` may find the build stale, so one waits for the other.
build_once() {
  lock=$DIFFEO_ROOT/target/launcher.lock
  if ! mkdir -p "$DIFFEO_ROOT/target" "$target" || [[ ! -w $DIFFEO_ROOT/target ]]; then
    echo "diffeo: cannot build in $DIFFEO_ROOT; make it writable"
    return 1
  fi
  local owner
  until ln -s "$$" "$lock" 2>/dev/null; do
    if owner=$(readlink "$lock") && ! kill -0 "$owner" 2>/dev/null; then rm -f "$lock"; else sleep 0.2; fi
  done
  trap 'rm -f "$lock"' EXIT
  if is_stale; then build; fi
}

build() {
  if ! type -P mvn >/dev/null; then
    echo "diffeo: building needs Maven 3.10 or later, and mvn is not on PATH; install it from https://maven.apache.org"
    return 1
  fi
  echo "diffeo: building $module"
  # Maven keeps a module's classes if an earlier build, of another module, has already compiled what they depend on.
  rm -rf "$stamp" "$archive" "$target/lib" "$target/classes"
  # The stamp has the time at which the build began, so that an edit during it counts as newer.
  touch "$stamp.new"
  local log
  if ! log=$(cd "$DIFFEO_ROOT" && mvn -q -B -Dmaven.test.skip=true -pl "$module" -am package 2>&1); then
    printf '%s\n' "$log" "diffeo: the build failed"
    return 1
  fi
  if [[ -n ${LAUNCH_WARMUP_ARGS+set} ]]; then
    # The archive only saves time, so a failure here is not one of the build.
    "${java[@]}" "-XX:ArchiveClassesAtExit=$archive" "$main_class" "${LAUNCH_WARMUP_ARGS[@]}" >/dev/null 2>&1 ||
      rm -f "$archive"
  fi
  mv "$stamp.new" "$stamp"
}
