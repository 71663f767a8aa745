import { getOrCreate } from '../../base/collections';
import { elementsOf, type Metadata, type MetadataSource } from '../../ir/metadata';

const deepest = 32;

/** Reads `!tbaa`, by which a front end promises that accesses of unrelated types do not overlap. */
export class TypeTags {
  private readonly lineages = new Map<string, readonly string[]>();

  constructor(private readonly source: MetadataSource) {}

  areUnrelated(left: Metadata | undefined, right: Metadata | undefined): boolean {
    if (left?.kind !== 'reference' || right?.kind !== 'reference' || left.id === right.id) return false;
    const first = this.lineageOf(left.id);
    const second = this.lineageOf(right.id);
    if (!first[0] || !second[0] || first.at(-1) !== second.at(-1)) return false;
    return !first.includes(second[0]) && !second.includes(first[0]);
  }

  /** The accessed scalar type and its ancestors. It is empty for a tag of any other form. */
  private lineageOf(tag: string): readonly string[] {
    return getOrCreate(this.lineages, tag, () => {
      const lineage: string[] = [];
      const fields = elementsOf(this.source, { kind: 'reference', id: tag });
      let type = fields[0]?.kind === 'reference' ? fields[1] : undefined;
      while (type?.kind === 'reference' && lineage.length < deepest) {
        const parts = elementsOf(this.source, type);
        if (parts[0]?.kind !== 'string' || parts.length > 3) return [];
        lineage.push(parts[0].value);
        type = parts[1];
      }
      return type ? [] : lineage;
    });
  }
}
