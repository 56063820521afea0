// Communicators and datatypes, in Open MPI's terms or in MPICH's.
//
// These are asked before the real call, which may never return. They ask MPI nothing of a null
// handle: its default answer to that is to abort. With another MPI they give 0 and NULL.
#pragma once

#include "hooks/mpi/vendor.h"

// After MPI_Init and MPI_Finalize.
void mpi_began(const struct call *call);
void mpi_ended(void);

// These take the address of a communicator.
void mpi_made(mpi_handle parent, const void *made);
void mpi_freeing(const void *freed);

mpi_handle mpi_world(void);
struct communicator *mpi_communicator(mpi_handle comm);

// False for an intercommunicator, on which some ranks' counts and types may be anything.
bool mpi_is_plain(mpi_handle comm);

bool mpi_is_in_place(const void *buffer);

// An array with a count for each member.
struct mpi_counts {
  const void *first;
  size_t width; // of an int or an MPI_Count
};

uint64_t mpi_bytes(int64_t count, mpi_handle type);
uint64_t mpi_own_bytes(mpi_handle comm, struct mpi_counts counts, mpi_handle type);
uint64_t mpi_summed_bytes(mpi_handle comm, struct mpi_counts counts, mpi_handle type);
uint64_t mpi_mixed_bytes(mpi_handle comm, struct mpi_counts counts, const void *types);
