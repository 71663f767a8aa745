// Stands in for NCCL, as seen by rank 1 of 2.
#pragma once
typedef const char* ncclComm_t;
enum { ncclInvalidArgument = 4, ncclInt32, ncclSum };
inline int ncclCommCount(ncclComm_t, int* count) { *count = 2; return 0; }
inline int ncclCommUserRank(ncclComm_t, int* rank) { *rank = 1; return 0; }
inline int ncclCommSplit(ncclComm_t world, int color, int key, ncclComm_t* part, void*) {
  printf("split %d %d\n", color, key), *part = world;
  return 0;
}
inline int ncclCommDestroy(ncclComm_t) { return 0; }
inline int ncclAllReduce(void*, void*, size_t count, int, int, ncclComm_t, CUstream stream) {
  note(stream), printf("all_reduce %zu\n", count);
  return 0;
}
