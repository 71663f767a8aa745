import { createDocument } from '../../../server/src/engine';
import { rangeOf } from '../../../server/src/base/span';
import { formattingEdits } from '../../../server/src/engine/editing/lines';
import {
  CallGraph,
  definitionsOf,
  occurrenceAt,
  occurrencesOf,
  placeAt,
  rangeOfOccurrence,
} from '../../../server/src/engine/editing/navigation';
import { rename, renumberValues } from '../../../server/src/engine/editing/renaming';
import { UsageError } from '../../../server/src/base/errors';

export function positionAt(text, offset) {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return { line: lines.length - 1, character: lines.at(-1).length };
}

/** `‸` marks the cursor. */
export function opened(marked, language = 'llvm') {
  const text = marked.replace('‸', '');
  const document = createDocument(text, language);
  const [view, position] = [document.editing(), positionAt(text, Math.max(0, marked.indexOf('‸')))];
  return {
    text,
    document,
    view,
    position,
    place: placeAt(view, position),
    occurrence: occurrenceAt(view, position),
  };
}

export function edited(text, edits, language = 'llvm') {
  const document = createDocument(text, language);
  const lastFirst = edits.toSorted(
    (a, b) =>
      b.range.start.line - a.range.start.line ||
      b.range.start.character - a.range.start.character ||
      b.range.end.character - a.range.end.character,
  );
  for (const { range, text: inserted } of lastFirst) document.edit(range, inserted);
  return document.text();
}

function refusable(ask) {
  try {
    return ask();
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}

const symbolText = ({ name, kind, span, nameSpan, children }) => [
  name,
  kind,
  rangeOf(span),
  rangeOf(nameSpan),
  children.map(symbolText),
];

/** The answer to every request of an editor, as plain data. */
export function everyAnswer(document, position) {
  const view = document.editing();
  const [place, occurrence] = [placeAt(view, position), occurrenceAt(view, position)];
  const graph = new CallGraph(view);
  const calls = occurrence ? [...graph.callersOf(occurrence), ...graph.calleesOf(occurrence)] : [];
  const completions = view.completions(place);
  return {
    diagnostics: document.diagnostics(),
    hover: document.hover(position) ?? view.explain(place),
    definitions: occurrence && definitionsOf(view, occurrence).map(rangeOfOccurrence),
    references: occurrence && occurrencesOf(view, occurrence).map(rangeOfOccurrence),
    rename: occurrence && refusable(() => rename(view, occurrence, 'renamed')),
    renumber: refusable(() => renumberValues(view, view.sections)),
    calls: calls.map(({ other, sites }) => [other.name, sites]),
    symbols: view.symbols().map(symbolText),
    folds: view.folds(),
    enclosing: view.enclosing(place).map(rangeOf),
    completions: [rangeOf(completions.span), completions.items.map(({ label }) => label).join()],
    signature: view.signature(place),
    formatting: formattingEdits(view, '  '),
    varying: view.sections.map((section) => [...view.varyingIn(section)]),
    hints: view.sections.flatMap((section) =>
      view.spaceHintsIn(section).map(({ span, label }) => [rangeOf(span), label]),
    ),
    sources: view.sourcesAt(place),
  };
}
