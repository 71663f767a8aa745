import { getOrCreate } from '../../base/collections';
import type { Span } from '../../base/span';
import type { Attributes } from '../../ir/attributes';
import type { Global, IrFunction } from '../../ir/module';
import type { Value } from '../../ir/values';
import type { ModulePass } from '../pass';
import { withGlobalsReplaced } from '../rewriting/constants';
import { workingCopyOf } from '../rewriting/working-copy';
import type { Library, Workspace } from '../workspace';
import { reachedGlobals } from './references';

export function isLibdeviceCall(global: Global | undefined): global is IrFunction {
  return global?.kind === 'function' && global.blocks.length === 0 && global.name.startsWith('__nv_');
}

/** The target that the library was built for is not the module's. */
function portable(attributes: Attributes): Attributes {
  return new Map([...attributes].filter(([name, { quoted }]) => !quoted && name !== 'comdat'));
}

/** Copies definitions from the library with all that they need, under names that are free in the module. */
class Linker {
  private readonly names = new Map<string, string>();
  private readonly pending: { original: Global; name: string; span: Span }[] = [];

  constructor(
    private readonly module: Workspace,
    private readonly library: Library,
  ) {}

  link(wanted: readonly IrFunction[]): boolean {
    for (const { name, span } of wanted) this.nameFor(name, span);
    for (const { original, name, span } of this.pending) this.copy(original, name, span);
    return this.pending.length > 0;
  }

  private nameFor(theirs: string, span: Span): string {
    return getOrCreate(this.names, theirs, () => {
      const { module } = this;
      const original = this.library.globalNamed(theirs);
      const own = module.globals.get(theirs);
      if (!original || original.kind === 'alias' || original.kind === 'ifunc') return theirs;
      if (original.kind === 'function' && original.blocks.length === 0) {
        if (!own) module.globals.set(theirs, { ...original, span });
        return theirs;
      }
      const fills = isLibdeviceCall(own) && original.kind === 'function' && own.type === original.type;
      const name = fills ? theirs : module.unusedName(theirs);
      module.globals.set(name, original);
      this.pending.push({ original, name, span: fills ? own.span : span });
      return name;
    });
  }

  private copy(original: Global, name: string, span: Span): void {
    const renamed = <V extends Value>(value: V): ReturnType<typeof withGlobalsReplaced<V>> =>
      withGlobalsReplaced(value, (address) => ({ ...address, name: this.nameFor(address.name, span) }));
    const own = { name, span, linkage: 'internal', qualifiers: [], attachments: [] } as const;
    this.module.linked.add(name);
    if (original.kind === 'function') {
      const copy = workingCopyOf(original, { span, substitute: renamed });
      this.module.adopt({ ...copy, ...own, attributes: portable(original.attributes) });
    } else if (original.kind === 'variable') {
      const initializer = original.initializer && renamed(original.initializer);
      // Nothing outside the module knows it, so nothing can change it.
      this.module.globals.set(name, { ...original, ...own, initializer, attributes: new Map() });
    }
  }
}

export const linkLibdevice: ModulePass = {
  kind: 'module',
  name: 'link-libdevice',
  summary: 'Brings in the functions of libdevice that the module calls.',
  run(module) {
    if (![...module.globals.values()].some(isLibdeviceCall)) return false;
    const calls = reachedGlobals(module)
      .map((name) => module.globals.get(name))
      .filter(isLibdeviceCall);
    const library = calls.length > 0 ? module.settings.libdevice?.() : undefined;
    if (!library) return false;
    const fits = ({ name, type }: IrFunction): boolean => {
      const definition = library.globalNamed(name);
      return definition?.kind === 'function' && definition.type === type;
    };
    return new Linker(module, library).link(calls.filter(fits));
  },
};
