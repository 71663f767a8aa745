// For each line of figures on standard input, prints the blocks that CUDA's own calculator allows.
#include <cstdio>
#include <cuda_occupancy.h>

int main() {
  int sm, warps, registersPerBlock, shared, sharedPerBlock, reserved, threads, registers, bytes, barriers;
  while (scanf("%d %d %d %d %d %d %d %d %d %d", &sm, &warps, &registersPerBlock, &shared, &sharedPerBlock, &reserved,
               &threads, &registers, &bytes, &barriers) == 10) {
    cudaOccDeviceProp device;
    device.computeMajor = sm / 10;
    device.computeMinor = sm % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = warps * 32;
    device.regsPerBlock = registersPerBlock;
    device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.sharedMemPerBlock = 48 * 1024;
    device.sharedMemPerMultiprocessor = shared;
    device.numSms = 1;
    device.sharedMemPerBlockOptin = sharedPerBlock;
    device.reservedSharedMemPerBlock = reserved;

    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = registers;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = sharedPerBlock;
    kernel.numBlockBarriers = barriers;

    cudaOccDeviceState state;
    cudaOccResult result;
    cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, bytes);
    printf("%d\n", status == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : -status);
  }
}
