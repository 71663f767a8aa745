import { posix } from 'node:path';
import { ViewColumn, window, workspace, type TextDocument, type TextEditor, type Uri } from 'vscode';

export function fileNameOf(uri: Uri): string {
  return posix.basename(uri.path);
}

export function findOpenDocument(uri: Uri): TextDocument | undefined {
  return workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}

export function editorsOf(uri: Uri): TextEditor[] {
  return window.visibleTextEditors.filter((editor) => editor.document.uri.toString() === uri.toString());
}

/** The column to the right of the source, whichever editor has the focus. */
export function columnBeside(source: Uri): ViewColumn {
  const column = editorsOf(source)[0]?.viewColumn;
  return column === undefined ? ViewColumn.Beside : column + 1;
}
