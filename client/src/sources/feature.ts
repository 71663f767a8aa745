import { commands, Disposable, type ExtensionContext } from 'vscode';
import { EditorCommands } from '../../../server/src/lsp/protocol';
import { notifyOfError } from '../notifications';
import { KernelIr } from './kernel-ir';
import { openTritonKernel } from './triton';

/** The ways from what the user wrote to its IR. */
export function registerSourceTools({ globalStorageUri }: ExtensionContext): Disposable {
  const kernelIr = new KernelIr(globalStorageUri);
  return Disposable.from(
    kernelIr,
    commands.registerCommand(EditorCommands.OpenKernelIr, (uri?: unknown) =>
      kernelIr.open(uri).catch(notifyOfError),
    ),
    commands.registerCommand(EditorCommands.OpenTritonKernel, () => openTritonKernel().catch(notifyOfError)),
  );
}
