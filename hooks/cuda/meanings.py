"""What a driver call means, where a statement or two say it.

A key matches names as cuGetProcAddress takes them, and so covers every version and twin. A
statement uses the functions of meanings.h and the parameter names of cuda.h. {queue} is the call
and its stream; {asynchronous} is whether it names one; {0} is the key's first group. Calls that
need more have a handler, on_SYMBOL, in a C file of this folder.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Meaning:
    success: str = ""  # after a real call that succeeded
    before: str = ""
    after: str = ""  # whatever its `result`


def transfer(description: str) -> Meaning:
    return Meaning(
        before=f"struct stream_transfer described = {description}; "
        "struct stream_command command = transfer_begin({queue}, &described)",
        after="transfer_end(&command, &described, result)",
    )


def linear_copy(to: str, source: str, size: str = "ByteCount") -> Meaning:
    return transfer(f"linear_copy({{asynchronous}}, {to}, {source}, {size})")


def queued(counter: str) -> Meaning:
    return Meaning(f"queued_record({{queue}}, COUNTER_{counter})")


def makes(kind: str, handle: str, more: str = "") -> Meaning:
    return Meaning(f"object_made(call, OBJECT_{kind}, *{handle}); {more}")


def destroys(kind: str, handle: str, more: str = "") -> Meaning:
    return Meaning(before=f"object_released(OBJECT_{kind}, {handle}); {more}")


def changes_node(node: str) -> Meaning:
    return Meaning(f"graph_node_changed(&cuda_graphs, call, hGraphExec, hNode, {node})")


TO_DEVICE, FROM_DEVICE = "in_device(dstDevice)", "in_device(srcDevice)"
TO_HOST, FROM_HOST = "in_host(dstHost)", "in_host(srcHost)"
TO_ARRAY, FROM_ARRAY = "in_array(dstArray, dstOffset)", "in_array(srcArray, srcOffset)"
ANY_KERNEL_NODE = (
    "_Generic(nodeParams, const CUDA_KERNEL_NODE_PARAMS *: kernel_node, default: old_kernel_node)"
)

MEANINGS = {
    "cuDeviceGetCount": Meaning("if (*count) gpu_listed()"),
    "cuCtxCreate": Meaning("context_created(call, *pctx, dev)"),
    "cuDevicePrimaryCtxRetain": Meaning("primary_context_retained(call, *pctx, dev)"),
    "cuCtxAttach": Meaning("context_attached(*pctx)"),
    "cuModuleGetFunction": Meaning("function_found(call, *hfunc, hmod, name)"),
    "cuLibraryGetKernel": Meaning("kernel_found(call, *pKernel, library, name)"),
    "cuKernelGetFunction": Meaning("function_of_kernel_found(call, *pFunc, kernel)"),
    "cuLibraryEnumerateKernels": Meaning("kernels_listed(lib, kernels, numKernels)"),
    "cuLibraryGetModule": Meaning("library_module_found(call, *pMod, library)"),
    "cuFuncLoad": Meaning("function_loaded(call, function)"),
    # Objects
    "cuEventCreate": makes("EVENT", "phEvent"),
    "cuEventDestroy": destroys("EVENT", "hEvent"),
    "cuStreamCreate(?:WithPriority)?|cuGreenCtxStreamCreate": makes("STREAM", "phStream"),
    "cuStreamDestroy": destroys("STREAM", "hStream", "stream_ending()"),
    "cuTexObjectCreate": makes("SAMPLER", "(void *const *)(void *)pTexObject"),
    "cuTexObjectDestroy": destroys("SAMPLER", "(void *)texObject"),
    "cuGraphCreate": makes("GRAPH", "phGraph"),
    "cuGraphClone": makes("GRAPH", "phGraphClone"),
    "cuGraphDestroy": destroys("GRAPH", "hGraph"),
    # Launches of long ago
    "cuLaunch(?:Grid(?:Async)?)?": Meaning("untimed_launch_record({queue}, f)"),
    "cuLaunchCooperativeKernelMultiDevice": Meaning(
        "launch_list_record(call, launchParamsList, numDevices)"
    ),
    # Graphs
    "cuStreamBegin(?:Capture(?:ToGraph)?|RecaptureToGraph)": Meaning(
        before="capture_beginning(&cuda_streams)",
        after="capture_begun(&cuda_streams, call, stream_of({queue}), result)",
    ),
    r"cuGraphInstantiate\w*": makes(
        "GRAPH", "phGraphExec", "graph_instantiated(&cuda_graphs, call, *phGraphExec, hGraph)"
    ),
    "cuGraphExecDestroy": destroys("GRAPH", "hGraphExec", "graph_forget(&cuda_graphs, hGraphExec)"),
    "cuGraphExecUpdate": Meaning("graph_updated(&cuda_graphs, call, hGraphExec, hGraph)"),
    "cuGraphExecKernelNodeSetParams": changes_node(f"{ANY_KERNEL_NODE}(call, nodeParams)"),
    "cuGraphExecMemcpyNodeSetParams": changes_node("copy_node(call, copyParams, ctx)"),
    "cuGraphExecMemsetNodeSetParams": changes_node("fill_node(call, memsetParams)"),
    "cuGraphExecChildGraphNodeSetParams": changes_node("child_node(childGraph)"),
    "cuGraphExecNodeSetParams": changes_node("any_node(call, nodeParams)"),
    "cuGraphNodeSetEnabled": Meaning(
        "graph_node_enabled(&cuda_graphs, hGraphExec, hNode, isEnabled)"
    ),
    "cuGraphConditionalHandleCreate": Meaning(before="cupti_before_conditional_node()"),
    # Copies
    "cuMemcpy(?:Async)?": linear_copy("anywhere(dst)", "anywhere(src)"),
    "cuMemcpyWithAttributesAsync": linear_copy("anywhere(dst)", "anywhere(src)", "size"),
    "cuMemcpyHtoD(?:Async)?": linear_copy(TO_DEVICE, FROM_HOST),
    "cuMemcpyDtoH(?:Async)?": linear_copy(TO_HOST, FROM_DEVICE),
    "cuMemcpy(?:DtoD|Peer)(?:Async)?": linear_copy(TO_DEVICE, FROM_DEVICE),
    "cuMemcpyHtoA(?:Async)?": linear_copy(TO_ARRAY, FROM_HOST),
    "cuMemcpyAtoH(?:Async)?": linear_copy(TO_HOST, FROM_ARRAY),
    "cuMemcpyDtoA": linear_copy(TO_ARRAY, FROM_DEVICE),
    "cuMemcpyAtoD": linear_copy(TO_DEVICE, FROM_ARRAY),
    "cuMemcpyAtoA": linear_copy(TO_ARRAY, FROM_ARRAY),
    "cuMemcpy2D(?:Unaligned|Async)?": transfer("copy_2d({asynchronous}, pCopy)"),
    "cuMemcpy3D(?:Async)?": transfer("copy_3d({asynchronous}, pCopy)"),
    "cuMemcpy3DPeer(?:Async)?": transfer("copy_3d_peer({asynchronous}, pCopy)"),
    "cuMemcpy3DWithAttributesAsync": transfer("copy_3d_operation(op)"),
    "cuMemcpyBatchAsync": Meaning("copy_batch_record({queue}, dsts, srcs, sizes, count)"),
    "cuMemcpy3DBatchAsync": Meaning("copy_3d_batch_record({queue}, opList, numOps)"),
    r"cuMemsetD(\d+)(?:Async)?": transfer("fill(dstDevice, {0} / 8 * N)"),
    r"cuMemsetD2D(\d+)(?:Async)?": transfer("fill(dstDevice, {0} / 8 * Width * Height)"),
    # Waits, events and the other commands of a stream
    "cu(?:Ctx|Stream|Event)Synchronize": Meaning(
        "stream_wait_record(&cuda_streams, call); cupti_after_wait()",
        before="call_may_block(call, CAUSE_WAITING)",
    ),
    "cuEventRecord(?:WithFlags)?|cu(?:Green)?CtxRecordEvent": queued("EVENT_SIGNALS"),
    r"cu(?:Stream|Ctx|GreenCtx)WaitEvent|cuStreamWaitValue\d+|cuWaitExternalSemaphoresAsync": (
        queued("QUEUED_BARRIERS")
    ),
    r"cuLaunchHostFunc|cuStream(?:AddCallback|WriteValue\d+|BatchMemOp|AttachMemAsync)"
    r"|cuSignalExternalSemaphoresAsync|cuMem(?:MapArray|DiscardBatch|BatchDecompress)Async": (
        Meaning("operation_record({queue})")
    ),
}
