import { getOrCreate } from '../../base/collections';
import type { Instruction } from '../../ir/instructions';
import { attached, nodeOf, type Attachment, type Metadata, type MetadataSource } from '../../ir/metadata';

const deepest = 64;

/** Gives the attachments that a callee's instructions have once they stand at one call. */
export class InlinedLocations {
  private readonly site: Metadata | undefined;
  private readonly known = new Map<Metadata | string, Metadata>();

  constructor(
    call: Instruction,
    private readonly source: MetadataSource,
  ) {
    this.site = attached(call, 'dbg');
  }

  attachmentsFor(original: Instruction): readonly Attachment[] {
    const own = attached(original, 'dbg');
    if (!own && !this.site) return original.attachments;
    const others = original.attachments.filter(({ name }) => name !== 'dbg');
    return this.site
      ? [...others, { name: 'dbg', value: own ? this.within(own, this.site, 0) : this.site }]
      : others;
  }

  /** The chain of `inlinedAt`, made one link longer at its outer end. */
  private within(location: Metadata, site: Metadata, depth: number): Metadata {
    return getOrCreate(this.known, location.kind === 'reference' ? location.id : location, () => {
      const node = nodeOf(this.source, location);
      if (node?.tag !== 'DILocation' || depth > deepest) return site;
      const outer = node.fields.find(({ name }) => name === 'inlinedAt')?.value;
      const fields = node.fields.filter(({ name }) => name !== 'inlinedAt');
      const value = outer && outer.kind !== 'literal' ? this.within(outer, site, depth + 1) : site;
      return { ...node, distinct: false, fields: [...fields, { name: 'inlinedAt', value }] };
    });
  }
}
