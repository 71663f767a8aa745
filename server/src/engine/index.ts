import { loadParser } from '../syntax/parser';
import { readGrammarFiles } from '../toolchain/grammar-files';
import { Document } from './document';

export { inputLimits } from '../base/limits';
export type * from './answers';
export { Document };

let loading: Promise<void> | undefined;

/** Must finish once in each thread before a `Document` is asked anything. */
export function loadEngine(): Promise<void> {
  return (loading ??= loadParser(readGrammarFiles()));
}

export async function openDocument(text: string): Promise<Document> {
  await loadEngine();
  return new Document(text);
}
