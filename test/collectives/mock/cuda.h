// Stands in for the driver, and prints what is enqueued. An event holds the number of a step.
#pragma once
#include <stdio.h>
typedef long CUgraph;
typedef const char *CUfunction, *CUmodule, *CUstream;
typedef long* CUevent;
enum { CU_STREAM_NON_BLOCKING, CU_EVENT_DISABLE_TIMING, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL };
inline long enqueued, events[99], eventCount, lastOn[128];
inline void note(CUstream stream) { printf("%ld %s ", lastOn[int(*stream)] = ++enqueued, stream); }
inline int cuModuleGetFunction(CUfunction* kernel, CUmodule, const char* name) { *kernel = name; return 0; }
inline int cuStreamCreate(CUstream* stream, int) { *stream = "calls"; return 0; }
inline int cuEventCreate(CUevent* event, int) { *event = events + eventCount++; return 0; }
inline int cuEventRecord(CUevent event, CUstream stream) { *event = lastOn[int(*stream)]; return 0; }
inline int cuStreamWaitEvent(CUstream stream, CUevent event, int) {
  if (*event) printf("%s waits for %ld\n", stream, *event);
  return 0;
}
inline int cuEventDestroy(CUevent) { return 0; }
inline int cuStreamDestroy(CUstream) { return 0; }
inline int cuStreamBeginCapture(CUstream, int) { return 0; }
inline int cuStreamEndCapture(CUstream, CUgraph*) { return 0; }
void showArguments(void** arguments);
inline int cuLaunchKernel(CUfunction kernel, int, int, int, int, int, int, int, CUstream stream, void** arguments, void**) {
  note(stream), printf("%s", kernel), showArguments(arguments), puts("");
  return 0;
}
