// Modules of any size, in the shapes that strain different parts.
import { example } from '../../cli/product';

const repeated = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const kernel = (body) =>
  `target triple = "nvptx64-nvidia-cuda"\ndefine ptx_kernel void @k(ptr %p, i32 %n) {\nentry:\n  %v0 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n${body}  ret void\n}\n`;
const step = (i) =>
  `  %a${i} = getelementptr i32, ptr %p, i32 %v${i}\n  %l${i} = load i32, ptr %a${i}\n  %x${i} = xor i32 %l${i}, ${i}\n  store i32 %x${i}, ptr %a${i}\n`;

export const shapes = {
  'many kernels': (count) =>
    example('reverse.ll').replace(/^define .*@reverse\([^]*?^}\n/m, (one) =>
      repeated(Math.ceil(count / 6), (index) => one.replace('@reverse(', `@reverse${index}(`)),
    ),
  'one block': (count) => kernel(repeated(count, (i) => `${step(i)}  %v${i + 1} = add i32 %v${i}, %n\n`)),
  branches: (count) =>
    kernel(
      `  br label %b0\n${repeated(
        count >> 1,
        (i) =>
          `b${i}:\n  %c${i} = icmp slt i32 %v${i}, %n\n  br i1 %c${i}, label %t${i}, label %j${i}\nt${i}:\n${step(i)}  br label %j${i}\nj${i}:\n  %v${i + 1} = phi i32 [ %x${i}, %t${i} ], [ %v${i}, %b${i} ]\n  br label %b${i + 1}\n`,
      )}b${count >> 1}:\n`,
    ),
  loops: (count) =>
    kernel(
      `  br label %b0\n${repeated(
        count >> 2,
        (i) =>
          `b${i}:\n  br label %h${i}\nh${i}:\n  %v${i + 1} = phi i32 [ 0, %b${i} ], [ %n${i}, %t${i} ]\n  %c${i} = icmp slt i32 %v${i + 1}, %n\n  br i1 %c${i}, label %t${i}, label %b${i + 1}\nt${i}:\n${step(i + 1)}  %n${i} = add nsw i32 %v${i + 1}, 1\n  br label %h${i}\n`,
      )}b${count >> 2}:\n`,
    ),
};
