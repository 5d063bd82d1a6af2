// Completion scripts. They hold the whole table, so that Tab starts no process.
import { fullHelp, shellQuote, type FieldSpec, type OperationSpec } from '../operations/spec.ts';
import { GLOBAL_FLAGS, spelledFlag } from './flags.ts';

const EVERYWHERE = { ...GLOBAL_FLAGS, '--help': 'Show the usage' };

interface Word {
  word: string;
  help: string;
}

export function completionScript(shell: 'bash' | 'zsh', specs: OperationSpec[]): string {
  return (shell === 'bash' ? bashScript : zshScript)(specs);
}

/** The words that can come next: at the start (the key ''), and after each group such as `images`. */
function menus(specs: OperationSpec[]): Map<string, Word[]> {
  const first: Word[] = [];
  const found = new Map([['', first]]);
  for (const [word, members] of Map.groupBy(specs, ({ name }) => name.split(' ')[0])) {
    const verbs = members.map(({ name, summary }) => ({ word: name.split(' ')[1], help: summary }));
    if (verbs[0].word) found.set(word, verbs);
    first.push({ word, help: verbs[0].word ? verbs.map((verb) => verb.word).join(', ') : verbs[0].help });
  }
  return found;
}

function bashScript(specs: OperationSpec[]): string {
  const valueOf = (field: FieldSpec): string => field.choices?.join(' ') ?? (field.role ? '/' : '');
  const menuCases = Array.from(
    menus(specs),
    ([group, words]) => `${shellQuote(group)}) words=${shellQuote(words.map(({ word }) => word).join(' '))} ;;`,
  );
  const commandCases = specs.map(({ name, fields }) => {
    const options = fields.filter(({ positional }) => !positional);
    const first = fields.find(({ positional }) => positional);
    const values = options
      .filter(({ type }) => type !== 'boolean')
      .map((field) => `${spelledFlag(field)}:${field.list ? '*' : '1'}) words=${shellQuote(valueOf(field))} ;;`);
    return [
      `${shellQuote(name)})`,
      `  flags+=${shellQuote(` ${options.map(spelledFlag).join(' ')}`)}`,
      '  case $flag:$distance in',
      ...values.map((line) => `    ${line}`),
      `    *) words=${first ? shellQuote(valueOf(first)) : '$flags'} ;;`,
      '  esac ;;',
    ].join('\n    ');
  });
  return `# Made by "boxwood completion bash".
_boxwood() {
  local current=\${COMP_WORDS[COMP_CWORD]} flags=${shellQuote(Object.keys(EVERYWHERE).join(' '))}
  local name= flag= distance=0 words= word
  # Bash makes a word of the sign in --flag=value.
  [[ $current == = ]] && current=
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in
      =) ;;
      -[!0-9.]*) flag=$word distance=1 ;;
      *)
        distance=$((distance + 1))
        case $name in
          '') name=$word ;;
          ${[...menus(specs).keys()].filter(Boolean).join('|')}) name+=" $word" ;;
        esac ;;
    esac
  done
  case $name in
    ${[...menuCases, ...commandCases].join('\n    ')}
  esac
  [[ $current == -* ]] && words=$flags
  COMPREPLY=()
  # "/" stands for a path. Readline completes and quotes those itself.
  if [[ $words == / ]]; then
    compopt -o default
  else
    for word in $words; do [[ $word == "$current"* ]] && COMPREPLY+=("$word"); done
  fi
  return 0
}
complete -F _boxwood boxwood`;
}

function zshScript(specs: OperationSpec[]): string {
  const escaped = (text: string): string => text.replace(/[[\]:\\]/g, '\\$&');
  const valueOf = ({ choices, role, pick, valueName }: FieldSpec): string =>
    `${escaped(valueName)}:${choices ? `(${choices.join(' ')})` : role ? `_files${pick === 'folder' ? ' -/' : ''}` : ' '}`;
  const argumentOf = (field: FieldSpec): string => {
    if (field.positional) return `${field.list ? '*' : ''}:${valueOf(field)}`;
    const flag = spelledFlag(field);
    const help = `[${escaped(fullHelp(field))}]`;
    if (field.type === 'boolean') return flag + help;
    // After `--flag=value`, the flag takes no more values.
    return `${flag}${flag.startsWith('--') && !field.list ? '=' : ''}${help}:${valueOf(field)}`;
  };
  const listed = (items: string[]): string => items.map((item) => `\n      ${shellQuote(item)}`).join('');
  const menuCases = Array.from(
    menus(specs),
    ([group, words]) => `${shellQuote(group)}) menu=(${listed(words.map(({ word, help }) => `${word}:${help}`))}) ;;`,
  );
  const commandCases = specs.map(({ name, fields }) => {
    const lists = fields.filter(({ list, positional }) => list && !positional).map(spelledFlag);
    return `${shellQuote(name)}) lists=(${lists.join(' ')}) inputs+=(${listed(fields.map(argumentOf))}) ;;`;
  });
  return `#compdef boxwood
# Made by "boxwood completion zsh".
_boxwood() {
  local name= at=1 index last
  local -a menu lists inputs=(${listed(Object.entries(EVERYWHERE).map(([flag, help]) => `${flag}[${escaped(help)}]`))})
  for ((index = 2; index < CURRENT; index++)); do
    [[ $words[index] == -* ]] && continue
    case $name in
      '') name=$words[index] at=$index ;;
      ${[...menus(specs).keys()].filter(Boolean).join('|')}) name+=" $words[index]" at=$index ;;
    esac
  done
  case $name in
    ${[...menuCases, ...commandCases].join('\n    ')}
  esac
  if (($#menu)) && [[ $PREFIX != -* ]]; then
    _describe command menu
    return
  fi
  words=(boxwood "\${(@)words[at+1,-1]}")
  ((CURRENT -= at - 1))
  # A flag that takes a list goes on taking values, so each is completed as if it were the first.
  last=\${\${(M)words[2,CURRENT-1]:#-*}[-1]}
  if [[ $PREFIX != -* && -n $last ]] && (($lists[(Ie)$last])); then
    words=(boxwood $last "$words[CURRENT]")
    CURRENT=3
  fi
  _arguments : $inputs
}
if [[ $funcstack[1] == _boxwood ]]; then _boxwood "$@"; else compdef _boxwood boxwood; fi`;
}
