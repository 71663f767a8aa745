// Works on tokens alone, so that it serves foreign operations too. In MLIR a value is defined before it is
// used and never shadowed, so a use means the latest definition of its name.
import { getOrCreate } from '../../../base/collections';
import { UsageError } from '../../../base/errors';
import type { Section } from '../../../syntax/section';
import type { Mention, NameKind } from '../view';

const token = /\/\/[^\r\n]*|@"[^"\r\n]*"|"(?:[^"\\\r\n]|\\.)*"?|[%^][-\w$.]+|[@!#][\w$.]+|[()=\r\n]/g;
const resultsEnd = /(?::\d+)?(?:\s*,\s*%[-\w$.]+(?::\d+)?){0,255}\s*=(?!=)/y;
const assignment = /\s*=(?!=)|\s+in\s*\(/y;
const typed = /\s*:/y;
const symbolDefinition = /(?:\bfunc|\bentry|\bmodule|\bglobal)(?:[ \t]+\w+)*[ \t]+$/;

function follows(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

function collect(text: string): Mention[] {
  const mentions: Mention[] = [];
  const definitions = new Map<string, { count: number; kind: NameKind }>();
  /** For each open parenthesis, whether it holds parameters. */
  const lists: boolean[] = [];
  let [previous, previousEnd] = ['', 0];
  for (const { 0: written, index: start } of text.matchAll(token)) {
    const [sigil, end] = [written.charAt(0), start + written.length];
    const name = written.slice(1).replace(/^"(.*)"$/, '$1');
    if (sigil === '(') lists.push(follows(/\s*%[-\w$.]+\s*:/y, text, end));
    else if (sigil === ')') lists.pop();
    else if (sigil === '%') {
      const isParameter = lists.at(-1) === true && follows(typed, text, end);
      const isAssigned = previous === '=' && text.slice(previousEnd, start).trim() === '';
      const isResult = !isAssigned && follows(lists.length > 0 ? assignment : resultsEnd, text, end);
      const isDefinition = isParameter || isResult || follows(/\s+in\s*\(/y, text, end);
      const earlier = definitions.get(name);
      if (isDefinition)
        definitions.set(name, {
          count: (earlier?.count ?? 0) + 1,
          kind: isParameter ? 'parameter' : 'value',
        });
      const { count = 1, kind = 'value' } = definitions.get(name) ?? {};
      mentions.push({
        start,
        end,
        name,
        symbol: `${count} %${name}`,
        scope: '%',
        isGlobal: false,
        kind,
        isDefinition,
      });
    } else if (sigil === '^') {
      const isDefinition = previous === '\n' || previous === '\r';
      mentions.push({
        start,
        end,
        name,
        symbol: written,
        scope: sigil,
        isGlobal: false,
        kind: 'label',
        isDefinition,
      });
    } else if (sigil === '@' && !/^@(accum|scale)$/.test(written)) {
      const before = text.slice(Math.max(0, start - 40), start);
      const kind = /global(\s+\w+)*\s+$/.test(before) ? 'variable' : 'function';
      const [isDefinition, isCall] = [symbolDefinition.test(before), /\bcall\s+$/.test(before)];
      mentions.push({
        start,
        end,
        name,
        symbol: sigil + name,
        scope: sigil,
        isGlobal: true,
        kind,
        isDefinition,
        isCall,
      });
    } else if ((sigil === '!' || sigil === '#') && /^[a-zA-Z_][\w$]*$/.test(name)) {
      const [kind, isDefinition] = [sigil === '!' ? 'type' : 'other', follows(/\s*=/y, text, end)] as const;
      mentions.push({ start, end, name, symbol: written, scope: sigil, isGlobal: true, kind, isDefinition });
    }
    [previous, previousEnd] = [sigil, end];
  }
  return mentions;
}

const known = new WeakMap<Section, readonly Mention[]>();

export function mentionsIn(section: Section): readonly Mention[] {
  return getOrCreate(known, section, ({ text }) => collect(text));
}

export function spell({ scope }: Mention, _section: Section, name: string): string {
  const isPlain =
    { '%': /^(\d+|[a-zA-Z_$.-][-\w$.]*)$/, '^': /^[-\w$.]+$/, '@': /^[a-zA-Z_][\w$.]*$/ }[scope] ??
    /^[a-zA-Z_][\w$]*$/;
  if (isPlain.test(name)) return scope + name;
  if (scope === '@' && !/["\\]/.test(name)) return `@"${name}"`;
  throw new UsageError(`${scope}${name} is no name in Tile IR`);
}
