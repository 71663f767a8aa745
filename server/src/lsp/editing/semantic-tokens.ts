import { SemanticTokensBuilder, type SemanticTokens, type SemanticTokensLegend } from 'vscode-languageserver';
import { sectionsIn } from '../../engine/editing/navigation';
import type { EditingView, NameKind } from '../../engine/editing/view';
import type { Section } from '../../syntax/section';
import type { Services } from '../services';
import { fromView } from './views';

export const legend: SemanticTokensLegend = {
  tokenTypes: ['variable', 'parameter', 'function', 'type', 'label'],
  tokenModifiers: ['declaration', 'threadVarying'],
};
/** A global's use does not say whether it is a function, so the grammar's colour stays. */
const types: Partial<Record<NameKind, number>> = { value: 0, parameter: 1, function: 2, type: 3, label: 4 };

function tokensOf(view: EditingView, sections: readonly Section[], { client }: Services): SemanticTokens {
  const builder = new SemanticTokensBuilder();
  for (const section of sections) {
    if (/^!\d/.test(section.text)) continue;
    const varying = view.varyingIn(section);
    for (const { start, end, kind, symbol, isDefinition } of view.mentionsIn(section)) {
      const type = types[kind];
      if (type === undefined || start === end) continue;
      const { line, character } = section.positionAt(start);
      const { unitsIn } = client;
      const column = unitsIn ? unitsIn(section.text.slice(start - character, start)) : character;
      const length = unitsIn ? unitsIn(section.text.slice(start, end)) : end - start;
      builder.push(line, column, length, type, Number(isDefinition) | (Number(varying.has(symbol)) << 1));
    }
  }
  return { data: builder.build().data };
}

export function provideSemanticTokens(services: Services): void {
  const { semanticTokens } = services.connection.languages;
  const none = { data: [] };
  const whole = fromView(services, (view) => tokensOf(view, view.sections, services));
  semanticTokens.on((params) => whole(params) ?? none);
  semanticTokens.onRange(
    (params) =>
      fromView(services, (view) => tokensOf(view, sectionsIn(view, params.range), services))(params) ?? none,
  );
}
