// Graphs, whose handles are the driver's own.
#include "tests/sim/runtime/registry.h"

#define NEW_NODE                                                                                   \
    cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count

static int add_allocation(const struct driver *cu, NEW_NODE, struct cudaMemAllocNodeParams *given) {
    REQUIRE(given, "nodeParams cannot be NULL");
    CUDA_MEM_ALLOC_NODE_PARAMS parameters = {.bytesize = given->bytesize};
    TRY(cu->cuGraphAddMemAllocNode(node, graph, dependencies, count, &parameters));
    given->dptr = (void *)parameters.dptr;
    return cudaSuccess;
}

static int translate(const struct driver *cu, CUDA_KERNEL_NODE_PARAMS *result,
                     const struct cudaKernelNodeParams *given) {
    REQUIRE(given, "pNodeParams cannot be NULL");
    dim3 grid = given->gridDim;
    dim3 block = given->blockDim;
    *result = (CUDA_KERNEL_NODE_PARAMS){NULL,
                                        grid.x,
                                        grid.y,
                                        grid.z,
                                        block.x,
                                        block.y,
                                        block.z,
                                        given->sharedMemBytes,
                                        given->kernelParams,
                                        given->extra,
                                        NULL,
                                        NULL};
    CUkernel kernel;
    TRY(registry_find_kernel(given->func, &kernel));
    return (int)cu->cuKernelGetFunction(&result->func, kernel);
}

static int add_kernel(const struct driver *cu, NEW_NODE, const struct cudaKernelNodeParams *given) {
    CUDA_KERNEL_NODE_PARAMS parameters;
    TRY(translate(cu, &parameters, given));
    return (int)cu->cuGraphAddKernelNode(node, graph, dependencies, count, &parameters);
}

static int set_kernel(const struct driver *cu, cudaGraphNode_t node,
                      const struct cudaKernelNodeParams *given) {
    CUDA_KERNEL_NODE_PARAMS parameters;
    TRY(translate(cu, &parameters, given));
    return (int)cu->cuGraphKernelNodeSetParams(node, &parameters);
}

static int set_executable_kernel(const struct driver *cu, cudaGraphExec_t executable,
                                 cudaGraphNode_t node, const struct cudaKernelNodeParams *given) {
    CUDA_KERNEL_NODE_PARAMS parameters;
    TRY(translate(cu, &parameters, given));
    return (int)cu->cuGraphExecKernelNodeSetParams(executable, node, &parameters);
}

static int get_kernel(const struct driver *cu, cudaGraphNode_t node,
                      struct cudaKernelNodeParams *result) {
    REQUIRE(result, "pNodeParams cannot be NULL");
    CUDA_KERNEL_NODE_PARAMS got;
    TRY(cu->cuGraphKernelNodeGetParams(node, &got));
    *result = (struct cudaKernelNodeParams){(void *)registry_find_stub(got.func),
                                            {got.gridDimX, got.gridDimY, got.gridDimZ},
                                            {got.blockDimX, got.blockDimY, got.blockDimZ},
                                            got.sharedMemBytes,
                                            got.kernelParams,
                                            got.extra};
    return cudaSuccess;
}

// clang-format off
DEFINE(cudaGraphAddKernelNode, NEEDS_CONTEXT, (NEW_NODE, const struct cudaKernelNodeParams *given),
       add_kernel(cu, node, graph, dependencies, count, given))
DEFINE(cudaGraphAddChildGraphNode, NEEDS_CONTEXT, (NEW_NODE, cudaGraph_t child),
       cu->cuGraphAddChildGraphNode(node, graph, dependencies, count, child))
DEFINE(cudaGraphAddEmptyNode, NEEDS_CONTEXT, (NEW_NODE),
       cu->cuGraphAddEmptyNode(node, graph, dependencies, count))
DEFINE(cudaGraphAddMemAllocNode, NEEDS_CONTEXT, (NEW_NODE, struct cudaMemAllocNodeParams *given),
       add_allocation(cu, node, graph, dependencies, count, given))
DEFINE(cudaGraphAddMemFreeNode, NEEDS_CONTEXT, (NEW_NODE, void *pointer),
       cu->cuGraphAddMemFreeNode(node, graph, dependencies, count, (CUdeviceptr)pointer))
DEFINE(cudaGraphDestroyNode, NEEDS_CONTEXT, (cudaGraphNode_t node), cu->cuGraphDestroyNode(node))
DEFINE(cudaGraphNodeGetType, NEEDS_CONTEXT, (cudaGraphNode_t node, enum cudaGraphNodeType *type),
       cu->cuGraphNodeGetType(node, (CUgraphNodeType *)type))
DEFINE(cudaGraphKernelNodeGetParams, NEEDS_CONTEXT,
       (cudaGraphNode_t node, struct cudaKernelNodeParams *result), get_kernel(cu, node, result))
DEFINE(cudaGraphKernelNodeSetParams, NEEDS_CONTEXT,
       (cudaGraphNode_t node, const struct cudaKernelNodeParams *given), set_kernel(cu, node, given))
DEFINE(cudaGraphChildGraphNodeGetGraph, NEEDS_CONTEXT, (cudaGraphNode_t node, cudaGraph_t *child),
       cu->cuGraphChildGraphNodeGetGraph(node, child))

DEFINE(cudaGraphCreate, NEEDS_CONTEXT, (cudaGraph_t *graph, unsigned flags),
       cu->cuGraphCreate(graph, flags))
DEFINE(cudaGraphDestroy, NEEDS_CONTEXT, (cudaGraph_t graph), cu->cuGraphDestroy(graph))
DEFINE(cudaGraphGetNodes, NEEDS_CONTEXT, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
       cu->cuGraphGetNodes(graph, nodes, count))
DEFINE(cudaGraphClone, NEEDS_CONTEXT, (cudaGraph_t *clone, cudaGraph_t graph),
       cu->cuGraphClone(clone, graph))
DEFINE(cudaGraphNodeFindInClone, NEEDS_CONTEXT,
       (cudaGraphNode_t *node, cudaGraphNode_t original, cudaGraph_t clone),
       cu->cuGraphNodeFindInClone(node, original, clone))

DEFINE(cudaGraphInstantiate, NEEDS_CONTEXT,
       (cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags),
       cu->cuGraphInstantiateWithFlags(executable, graph, flags))
DEFINE(cudaGraphInstantiateWithFlags, NEEDS_CONTEXT,
       (cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags),
       cu->cuGraphInstantiateWithFlags(executable, graph, flags))
DEFINE_BOTH(cudaGraphInstantiateWithParams, _ptsz,
            (cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphInstantiateParams *given),
            cu->cuGraphInstantiateWithParams(executable, graph, (void *)given))
DEFINE(cudaGraphExecUpdate, NEEDS_CONTEXT,
       (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *result),
       cu->cuGraphExecUpdate(executable, graph, (void *)result))
DEFINE(cudaGraphExecKernelNodeSetParams, NEEDS_CONTEXT,
       (cudaGraphExec_t executable, cudaGraphNode_t node, const struct cudaKernelNodeParams *given),
       set_executable_kernel(cu, executable, node, given))
DEFINE(cudaGraphExecChildGraphNodeSetParams, NEEDS_CONTEXT,
       (cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child),
       cu->cuGraphExecChildGraphNodeSetParams(executable, node, child))
DEFINE(cudaGraphNodeSetEnabled, NEEDS_CONTEXT,
       (cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled),
       cu->cuGraphNodeSetEnabled(executable, node, enabled))
DEFINE_BOTH(cudaGraphUpload, _ptsz, (cudaGraphExec_t executable, cudaStream_t stream),
            cu->cuGraphUpload(executable, stream))
DEFINE_BOTH(cudaGraphLaunch, _ptsz, (cudaGraphExec_t executable, cudaStream_t stream),
            cu->cuGraphLaunch(executable, stream))
DEFINE(cudaGraphExecDestroy, NEEDS_CONTEXT, (cudaGraphExec_t executable),
       cu->cuGraphExecDestroy(executable))
// clang-format on
