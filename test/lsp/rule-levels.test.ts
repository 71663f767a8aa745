import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { DiagnosticSeverity } from 'vscode-languageserver';
import { withSession } from './session';

describe('rule levels in the editor', () => {
  it(
    'follow the setting, and warplens.json over it, without a restart',
    withSession(async (session) => {
      const severitiesAfter = async (change) => {
        change();
        return (await session.nextDiagnostics()).diagnostics.map(({ severity }) => severity);
      };
      const rules = (level) => ({ 'shared-initializer': level });
      const writeProject = () =>
        writeFileSync(path.join(session.folder, 'warplens.json'), JSON.stringify({ rules: rules('off') }));
      await session.open('@bins = addrspace(3) global i32 0\n');
      assert.deepEqual(await severitiesAfter(() => session.set('warplens.rules', rules('error'))), [
        DiagnosticSeverity.Error,
      ]);
      assert.deepEqual(await severitiesAfter(writeProject), []);
    }),
  );
});
