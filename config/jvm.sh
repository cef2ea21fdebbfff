# shellcheck shell=bash
# Finds a JDK and chooses its flags, for a checkout and for the archive. To be sourced; it works in the bash 3.2 of macOS.

DIFFEO_ROOT=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

# Exports JAVA_HOME as the first JDK 25 or later in JAVA_HOME, PATH and the usual install folders.
find_jdk() {
  local home
  if use_jdk "${JAVA_HOME:-}"; then return; fi
  while IFS= read -r home; do
    home=$(readlink -f "$home" 2>/dev/null || echo "$home")
    if use_jdk "${home%/*}/.."; then return; fi
  done < <(type -aP javac)
  for home in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    {,"${HOME:-}"}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${HOME:-}"/{.sdkman/candidates/java,.jdks,.asdf/installs/java,.local/share/mise/installs/java}/*; do
    if use_jdk "$home"; then return; fi
  done
  echo "diffeo: found no JDK 25 or later in JAVA_HOME (${JAVA_HOME:-not set}), PATH or the usual folders;" \
    "install one, such as Temurin from https://adoptium.net, and set JAVA_HOME to it" >&2
  return 1
}

# Reads the version from the release file, as starting a JVM to ask would cost more than the rest of this script.
use_jdk() {
  local line pattern='^JAVA_VERSION="([0-9]+)'
  [[ -n $1 && -x $1/bin/javac && -r $1/release ]] || return 1
  while IFS= read -r line || [[ -n $line ]]; do
    if [[ $line =~ $pattern ]] && ((BASH_REMATCH[1] >= 25)); then
      JAVA_HOME=$(CDPATH='' cd -P -- "$1" && pwd)
      export JAVA_HOME
      return
    fi
  done <"$1/release"
  return 1
}

# prepare_java CLASS_PATH
# Sets the array java to the JVM with its flags, and the array options to the user's own, which must come after them.
# LAUNCH_FLAGS may name a file of further flags.
prepare_java() {
  find_jdk || exit 1
  options=()
  read -r -d '' -a options <<<"${DIFFEO_JAVA_OPTS:-}" || true

  # The JVM's own warnings would otherwise go to standard output, among the results.
  java=("$JAVA_HOME/bin/java" --add-modules jdk.incubator.vector --enable-native-access=ALL-UNNAMED
    -XX:MaxRAMPercentage=70 -Xlog:disable '-Xlog:all=warning,cds*=off,aot*=off:stderr' -cp "$1")
  if [[ -n ${LAUNCH_FLAGS:-} ]]; then java+=("@$LAUNCH_FLAGS"); fi
  # The JVM refuses to start with two collectors.
  local collector='-XX:\+Use[A-Za-z0-9]+GC'
  [[ ${DIFFEO_JAVA_OPTS:-}${JDK_JAVA_OPTIONS:-}${JAVA_TOOL_OPTIONS:-} =~ $collector ]] || java+=(-XX:+UseParallelGC)
  # Java cannot tell whether standard error is a terminal.
  if [[ -t 2 && ${TERM:-} != dumb ]]; then java+=(-Ddiffeo.terminal=true); fi
}
