"""The calls of the CUDA runtime that are wrapped, to give them their name, time and caller.

Any other runtime call shows in reports as the driver calls that it makes.
"""

import re
from dataclasses import replace

from hooks.wrappers import Function, parse_prototypes

RUNTIME_VERSIONS = {11: "libcudart.so.11.0", 12: "libcudart.so.12", 13: "libcudart.so.13"}

WRAPPED = re.compile(
    r"cuda(GetDeviceCount|GetDeviceProperties|DeviceGetAttribute"
    r"|DeviceReset|DeviceSynchronize|MemGetInfo"
    r"|Malloc(|Managed|Host|Pitch|Array|3D|3DArray|MipmappedArray|Async|FromPoolAsync)"
    r"|Free(|Host|Array|MipmappedArray|Async)|Host(Alloc|Register|Unregister)"
    r"|Memcpy(|Peer|2D|3D|3DPeer|ToSymbol|FromSymbol|2DToArray|2DFromArray)(Async)?"
    r"|Memcpy(3D)?BatchAsync|Memset(|2D|3D)(Async)?|MemPrefetchAsync"
    r"|Launch(Kernel|KernelExC|CooperativeKernel|HostFunc)"
    r"|Stream(Create\w*|Destroy|Synchronize|Query|WaitEvent|BeginCapture|EndCapture)"
    r"|Event(Create\w*|Destroy|Synchronize|Query|Record\w*)"
    r"|Graph(Launch|Instantiate|InstantiateWithFlags))"
)
HAS_PTDS_TWIN = re.compile(r"cudaMem(cpy|set)\w*(?<!Async)")
HAS_PTSZ_TWIN = re.compile(
    r"\w+Async(_v2)?|\w+Launch\w*|cudaEventRecord\w*"
    r"|cudaStream(Synchronize|Query|WaitEvent|BeginCapture|EndCapture)"
)

# What <<<>>> compiles to. Only nvcc sees its declaration.
LAUNCH = """
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
    size_t shared, cudaStream_t stream);"""
OLD_PREFETCH = """
cudaError_t cudaMemPrefetchAsync(const void *start, size_t bytes, int device, cudaStream_t stream);
"""
# Where a major version differs from the headers of the build, which are of 13 or later.
PROTOTYPES = {
    11: OLD_PREFETCH
    + """
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *runnable, cudaGraph_t graph,
    cudaGraphNode_t *failed, char *log, size_t log_size);""",
    12: LAUNCH
    + OLD_PREFETCH
    + """
cudaError_t cudaGetDeviceProperties_v2(struct cudaDeviceProp *properties, int device);
cudaError_t cudaMemPrefetchAsync_v2(const void *start, size_t bytes,
    struct cudaMemLocation location, unsigned int flags, cudaStream_t stream);
cudaError_t cudaMemcpyBatchAsync(void **to, void **from, size_t *bytes, size_t count,
    struct cudaMemcpyAttributes *attributes, size_t *starts, size_t attribute_count,
    size_t *failed, cudaStream_t stream);
cudaError_t cudaMemcpy3DBatchAsync(size_t count, struct cudaMemcpy3DBatchOp *copies,
    size_t *failed, unsigned long long flags, cudaStream_t stream);""",
    13: LAUNCH,
}


def twins(function: Function) -> list[Function]:
    if function.symbol.startswith("cudaMemcpyPeer"):
        return [function]
    suffixes = [""]
    suffixes += ["_ptds"] if HAS_PTDS_TWIN.fullmatch(function.symbol) else []
    suffixes += ["_ptsz"] if HAS_PTSZ_TWIN.fullmatch(function.symbol) else []
    return [replace(function, symbol=function.symbol + suffix) for suffix in suffixes]


def runtime_functions(preprocessed: str, major: int) -> list[Function]:
    declared = parse_prototypes(preprocessed, r"cuda[A-Z]\w+")
    chosen = {each.symbol: each for each in declared if WRAPPED.fullmatch(each.symbol)}
    chosen |= {each.symbol: each for each in parse_prototypes(PROTOTYPES[major], r"_*cuda\w+")}
    functions = []
    for symbol, function in chosen.items():
        if major == 11 and "Batch" in symbol:
            continue
        function.name = symbol.lstrip("_").removesuffix("_v2")
        # Each copy of the runtime knows only the kernels that were registered with it.
        function.flags = ["FUNCTION_PER_CALLER"]
        function.flags += (
            ["FUNCTION_LISTS"] if re.match("cuda(GetDevice|DeviceGet)", symbol) else []
        )
        function.flags += ["FUNCTION_PROBES"] if symbol == "cudaDeviceGetAttribute" else []
        function.versions = [RUNTIME_VERSIONS[major]]
        function.when_missing = "return cudaErrorNotSupported;"
        functions += twins(function)
    return functions
