// Quick fixes, as edits of the text that an op was read from.
import type { Fix } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import { Section } from '../../syntax/section';

const textOf = ({ anchor }: Span): string => (anchor instanceof Section ? anchor.text : '');

export function changeTo(span: Span | undefined, text: string, title = `Change to ${text}`): Fix | undefined {
  return span && { title, edits: [{ span, text }] };
}

/** Puts statements on lines of their own before one, with its indentation. */
export function insertBefore(statement: Span, lines: readonly string[]): Fix {
  const before = textOf(statement).slice(Math.max(0, statement.start - 200), statement.start);
  const lead = /\r?\n[ \t]*$/.exec(before)?.[0] ?? '\n';
  const text = lines.map((line) => line + lead).join('');
  return {
    title: `Insert ${lines.join(' and ')}`,
    edits: [{ span: { ...statement, end: statement.start }, text }],
  };
}

/** Removes the entry of a dictionary whose value is at `value`, and the dictionary if that empties it. */
export function removeAttribute(name: string, value: Span | undefined): Fix | undefined {
  if (!value) return undefined;
  const text = textOf(value);
  const before = /(\s*[{,]\s*)([\w."]+\s*=\s*)$/.exec(
    text.slice(Math.max(0, value.start - 200), value.start),
  );
  const after = /^\s*[,}]/.exec(text.slice(value.end, value.end + 200))?.[0];
  if (!before || !after) return undefined;
  const [whole, lead = '', key = ''] = before;
  const [isFirst, isLast] = [lead.includes('{'), after.includes('}')];
  const start = value.start - (isFirst && !isLast ? key : whole).length;
  const end =
    value.end + (isFirst ? after.length + Number(!isLast && text[value.end + after.length] === ' ') : 0);
  return changeTo({ ...value, start, end }, '', `Remove ${name}`);
}
