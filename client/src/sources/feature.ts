import { Disposable, type ExtensionContext } from 'vscode';
import { EditorCommands } from '../../../server/src/lsp/protocol';
import { registerCommand } from '../commands';
import { KernelIr } from './kernel-ir';
import { openTritonKernel } from './triton';

/** The ways from what the user wrote to its IR. */
export function registerSourceTools({ globalStorageUri }: ExtensionContext): Disposable {
  const kernelIr = new KernelIr(globalStorageUri);
  return Disposable.from(
    kernelIr,
    registerCommand(EditorCommands.OpenKernelIr, (uri) => kernelIr.open(uri)),
    registerCommand(EditorCommands.OpenTritonKernel, openTritonKernel),
  );
}
