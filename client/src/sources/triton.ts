import { commands, Uri, window, type QuickPickItem } from 'vscode';
import { Commands } from '../../../server/src/lsp/protocol';
import { counted } from '../../../server/src/resources/wording';
import {
  tritonCacheFolder,
  tritonKernels,
  type TritonKernel,
} from '../../../server/src/toolchain/triton-cache';

function itemOf(kernel: TritonKernel): QuickPickItem & { readonly kernel: TritonKernel } {
  const { name, blockSize, sharedBytes, capability, compiledAt } = kernel;
  const gpu = capability === undefined ? [] : [`sm_${capability}`];
  return {
    kernel,
    label: name,
    description: [...gpu, counted(blockSize, 'thread'), counted(sharedBytes, 'shared byte')].join(', '),
    detail: `compiled ${compiledAt.toLocaleString()}`,
  };
}

/** Opens the kernel that the user picks, and its report. The server reads the launch from the metadata beside it. */
export async function openTritonKernel(): Promise<void> {
  const cache = tritonCacheFolder();
  const kernels = await tritonKernels(cache);
  if (kernels.length === 0) throw new Error(`Triton's cache, ${cache}, holds no kernel for an NVIDIA GPU`);
  const chosen = await window.showQuickPick(kernels.map(itemOf), {
    placeHolder: `The kernels in ${cache}, newest first`,
    matchOnDescription: true,
  });
  if (!chosen) return;
  const uri = Uri.file(chosen.kernel.file);
  await window.showTextDocument(uri, { preview: false });
  await commands.executeCommand(Commands.ShowReport, uri.toString(), chosen.kernel.name);
}
