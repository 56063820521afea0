add_hooks(HEADER vendor.h LIBRARIES mpi pmpi)
