// Asks the real libNVVM about many modules at once. Each gets a process of its own, since some crash it.
import { execFileSync } from 'node:child_process';
import type { Libnvvm } from '../../server/src/toolchain/libnvvm';

const driver = `
import ctypes, json, os, signal, sys, tempfile
nvvm = ctypes.CDLL(sys.argv[1])
def compile(ir, arch):
    program, size, code = ctypes.c_void_p(), ctypes.c_size_t(), ir.encode()
    nvvm.nvvmCreateProgram(ctypes.byref(program))
    nvvm.nvvmAddModuleToProgram(program, code, ctypes.c_size_t(len(code)), b'input')
    flags = (ctypes.c_char_p * 2)(b'-arch=' + arch.replace('sm', 'compute').encode(), b'-opt=0')
    failed = nvvm.nvvmCompileProgram(program, 2, flags)
    def part(name):
        getattr(nvvm, name + 'Size')(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value + 1)
        getattr(nvvm, name)(program, text)
        return text.value.decode(errors='replace')
    return {'log': part('nvvmGetProgramLog'), 'ptx': None if failed else part('nvvmGetCompiledResult')}
for job in json.load(sys.stdin):
    with tempfile.TemporaryFile() as answer, tempfile.TemporaryFile() as noise:
        if os.fork() == 0:
            os.dup2(noise.fileno(), 1), os.dup2(noise.fileno(), 2), signal.alarm(60)
            os.write(answer.fileno(), json.dumps(compile(job['ir'], job['arch'])).encode())
            os._exit(0)
        os.wait(), answer.seek(0), noise.seek(0)
        result = json.loads(answer.read() or '{"log": "crashed", "ptx": null}')
        result['log'] += noise.read(2000).decode(errors='replace')
        print(json.dumps(result), flush=True)
`;

export interface Answer {
  readonly log: string;
  readonly ptx: string | null;
}

export function askLibnvvm(
  { python, library }: Libnvvm,
  jobs: readonly { ir: string; arch: string }[],
): Answer[] {
  const options = { input: JSON.stringify(jobs), encoding: 'utf8', maxBuffer: 2 ** 29 } as const;
  const lines = execFileSync(python, ['-I', '-c', driver, library], options).split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

/** An intrinsic that it does not know becomes a call of an undefined function, which ptxas then refuses. */
export const leftAsCalls = (ptx: string): string[] =>
  [...ptx.matchAll(/^\.extern \.func\s+(?:\([^)]*\)\s*)?(llvm[^\s(]+)/gm)].map(([, name]) => name);

export const isAccepted = ({ ptx, log }: Answer): boolean =>
  ptx !== null && leftAsCalls(ptx).length === 0 && !/^error: /m.test(log);

export const header = `target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
`;
export const version = '!nvvmir.version = !{!999999}\n!999999 = !{i32 2, i32 0}\n';
