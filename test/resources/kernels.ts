const each = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');

/** A kernel that carries this many sums round a loop, so that no order of its code needs fewer registers. */
export function summingKernel(count: number, attributes = '', name = 'sums'): string {
  return `define ptx_kernel void @${name}(ptr addrspace(1) %data, i32 %trips) ${attributes} {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr float, ptr addrspace(1) %data, i32 %tid
  %kept = load volatile float, ptr addrspace(1) %own
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %trip.next, %loop ]
${each(count, (i) => `  %sum${i} = phi float [ ${i}.0, %entry ], [ %next${i}, %loop ]`)}
  %term = load volatile float, ptr addrspace(1) %own
${each(count, (i) => `  %next${i} = call float @llvm.fma.f32(float %sum${i}, float %term, float %term)`)}
  %trip.next = add i32 %trip, 1
  %more = icmp slt i32 %trip.next, %trips
  br i1 %more, label %loop, label %done
done:
${each(count, (i) => `  store volatile float %next${i}, ptr addrspace(1) %own`)}
  store volatile float %kept, ptr addrspace(1) %own
  ret void
}
`;
}

export const dynamicKernel = `@buffer = external addrspace(3) global [0 x float], align 4
define ptx_kernel void @dynamic() {
  store volatile float 1.0, ptr addrspace(3) @buffer
  ret void
}
`;
