! Fortran's bindings may call the PMPI_ names.
program sum
  use mpi
  implicit none
  interface
    subroutine use_a_gpu() bind(c, name="clUnloadCompiler")
    end subroutine
  end interface
  integer :: error, values(5) = 1
  call MPI_Init(error)
  call use_a_gpu()
  call MPI_Allreduce(MPI_IN_PLACE, values, 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
