// Seeded slips of the kind that people make while editing IR.

/** A generator of whole numbers below its argument. */
export function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

const tokenPattern = /[%@!#$]?(?:"[^"]*"|[-\w$.]+):?|[^\s\w]/g;
const isCode = (line) => /^\s*[^;\s]/.test(line);
const tokensOf = (line) => [...line.replace(/;[^"]*$/, '').matchAll(tokenPattern)];

function classOf(token) {
  if (/^[%@!#]./.test(token)) return token[0];
  if (/^(i\d+|half|float|double|ptr|void)$/.test(token)) return 'type';
  return /^-?\d/.test(token) ? 'number' : /^\w/.test(token) ? 'word' : 'mark';
}

export function mutate(text, random) {
  const lines = text.split('\n');
  const code = [...lines.keys()].filter((index) => isCode(lines[index]));
  const pick = (items) => items[random(items.length)];
  const index = pick(code);
  const line = lines[index];
  const token = pick(tokensOf(line));
  const withToken = (replacement) => [
    line.slice(0, token.index) + replacement + line.slice(token.index + token[0].length),
  ];
  const alike = () => {
    const all = code.flatMap((other) => tokensOf(lines[other]).map(([written]) => written));
    return pick(all.filter((other) => classOf(other) === classOf(token[0])));
  };
  const moved = () => {
    lines[pick(code.filter((other) => Math.abs(other - index) < 12))] += `\n${line}`;
    return [];
  };
  const replacement = pick([
    () => [],
    () => [line, line],
    moved,
    () => [line.slice(0, token.index)],
    () => withToken(''),
    () => withToken(`${token[0]} ${token[0]}`),
    () => withToken(alike()),
    () => withToken(alike()),
    () => withToken(alike()),
  ])();
  const kept = lines[index].slice(line.length);
  lines[index] = replacement.join('\n') + kept;
  return {
    text: lines.join('\n'),
    description: `line ${index + 1} (${token[0]}): ${replacement.join(' ⏎ ').trim() || `moved or removed: ${line.trim()}`}`,
  };
}
