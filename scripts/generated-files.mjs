// What follows from the rules' own files. A code is declared in Markdown, in base/rule-codes.md or in a comment that
// opens any source file. A comment costs nothing at run time, and can lie in any layer.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './project.mjs';

const frameFile = 'server/src/base/rule-codes.md';
const rulesFolder = 'server/src/verify/rules';
const schemaFile = 'schemas/warplens.schema.json';
const notice = '`npm run generate` writes this file; see "Changing it" in docs/architecture.md.';

export const readText = (file) => readFileSync(path.join(root, file), 'utf8').replaceAll('\r\n', '\n');

function sourceFilesIn(folder) {
  return readdirSync(path.join(root, folder), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => name.replaceAll(path.sep, '/'))
    .sort();
}

function readCode(section, file) {
  const [, code, summary, explanation] = /^([a-z\d-]+)\n\n> (.+)\n\n([^]+)/.exec(section) ?? [];
  if (!code)
    throw new Error(`${file}: write \`### code\`, \`> Summary.\` and the explanation, each as a paragraph`);
  return { code, summary, explanation: explanation.trim(), file };
}

function readChapters(markdown, file) {
  const [preface, ...texts] = markdown.split(/^## /m);
  const chapters = texts.map((text) => {
    const [opening, ...sections] = text.split(/^### /m);
    const codes = sections.map((section) => readCode(section, file));
    return { title: opening.split('\n', 1)[0], opening: opening.trim(), codes };
  });
  return { preface: preface.replace(/<!--.*-->/, '').trim(), chapters };
}

/** The frame's chapters, each with its own codes and then those that the source files add to it. */
function readCatalogue() {
  const { preface, chapters } = readChapters(readText(frameFile), frameFile);
  for (const file of sourceFilesIn('server/src').map((name) => `server/src/${name}`)) {
    const [, comment = ''] = /^\/\*\n(## [^]*?)\*\//.exec(readText(file)) ?? [];
    for (const { title, codes } of readChapters(comment, file).chapters) {
      const chapter = chapters.find((candidate) => candidate.title === title);
      if (!chapter) throw new Error(`${file}: ${frameFile} has no chapter "${title}"`);
      chapter.codes.push(...codes);
    }
  }
  const codes = chapters.flatMap((chapter) => chapter.codes);
  for (const entry of codes) {
    const first = codes.find(({ code }) => code === entry.code);
    if (first !== entry) throw new Error(`${entry.file}: ${first.file} declares ${entry.code} already`);
  }
  return { preface, chapters, codes };
}

function page({ preface, chapters }) {
  const parts = chapters.flatMap(({ opening, codes }) => [
    `## ${opening}`,
    ...codes.map(({ code, explanation }) => `### ${code}\n\n${explanation}`),
  ]);
  return `<!-- ${notice} -->\n${[preface, ...parts].join('\n\n')}\n`;
}

function summaries({ codes }) {
  const table = Object.fromEntries(codes.map(({ code, summary }) => [code, summary]));
  return `// ${notice}

/** The catalogue of rule codes. Scripts depend on them, so a code is never renamed or removed. */
export const ruleSummaries = ${JSON.stringify(table, null, 2)} as const;

export type RuleCode = keyof typeof ruleSummaries;

export function isRuleCode(text: string): text is RuleCode {
  return Object.hasOwn(ruleSummaries, text);
}
`;
}

/** Only its list of codes is replaced. */
function schema({ codes }) {
  const settings = JSON.parse(readText(schemaFile));
  settings.properties.rules.propertyNames.enum = codes.map(({ code }) => code);
  return `${JSON.stringify(settings, null, 2)}\n`;
}

function rulesExportedBy(file) {
  const text = readText(`${rulesFolder}/${file}`);
  const names = Array.from(text.matchAll(/^export const (\w+): Rule\b/gm), ([, name]) => name);
  if (names.length === 0) throw new Error(`${rulesFolder}/${file} has no \`export const NAME: Rule\``);
  return names;
}

function listOfRules() {
  const modules = sourceFilesIn(rulesFolder)
    .filter((file) => file !== 'index.ts')
    .map((file) => ({ stem: file.replace(/\.ts$/, ''), names: rulesExportedBy(file) }));
  return `// ${notice}
import type { Rule } from '../rule';
${modules.map(({ stem, names }) => `import { ${names.join(', ')} } from './${stem}';`).join('\n')}

/** Where two rules report one code at one place, the earlier is heard: general rules first, and then by file. */
export const rules: readonly Rule[] = [
${modules.flatMap(({ names }) => names.map((name) => `  ${name},`)).join('\n')}
].sort((left, right) => Number(!left.isGeneral) - Number(!right.isGeneral));
`;
}

/** The text that each file must have, by its path. */
export function generatedFiles() {
  const catalogue = readCatalogue();
  return {
    'docs/rules.md': page(catalogue),
    'server/src/base/rule-codes.ts': summaries(catalogue),
    [schemaFile]: schema(catalogue),
    [`${rulesFolder}/index.ts`]: listOfRules(),
  };
}
