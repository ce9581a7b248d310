# Completion for mlirc, mlirc-opt and mlirc-runner. The options come from the program's own help.
_mlirc() {
  local current=$2 previous=$3 words=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=
  case $previous in
  --target) words='x86_64-linux-gnu aarch64-linux-gnu riscv64-linux-gnu' ;;
  -mcpu | -march) words='native x86-64 x86-64-v2 x86-64-v3 x86-64-v4' ;;
  -entry-point-result) words='f32 i32 i64 void' ;;
  *)
    if [[ $current == -* ]]; then
      words=$("$1" --help | awk '/^  -/ { print $1 }')
    elif [[ $COMP_CWORD == 1 && $1 == *mlirc ]]; then
      words='run opt'
      mapfile -t COMPREPLY < <(compgen -o plusdirs -f -X '!*.mlir' -- "$current")
    fi
    ;;
  esac
  mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -o filenames -F _mlirc mlirc mlirc-opt mlirc-runner
