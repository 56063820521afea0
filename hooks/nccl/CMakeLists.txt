add_hooks(HEADER vendor.h LIBRARIES nccl)
