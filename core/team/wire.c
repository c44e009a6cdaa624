/* The only file that calls MPI. */
#define _GNU_SOURCE
#include "team/wire.h"

#ifndef WHORL_HAS_MPI

whorl_status whorl_wire_open(const void *communicator, whorl_wire **wire) {
  (void)communicator;
  *wire = NULL;
  return WHORL_NO_DEVICE;
}

#else

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>

typedef struct {
  whorl_wire wire;
  MPI_Comm comm;
  int *starts; /* two for each rank */
  MPI_Request *requests;
  int pending;
} mpi_wire;

static bool mpi_is_running(void) {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended;
}

static void mpi_close(whorl_wire *self) {
  mpi_wire *mpi = (mpi_wire *)self;
  if (mpi_is_running()) {
    MPI_Comm_free(&mpi->comm);
  }
  free(mpi->starts);
  free(mpi->requests);
  free(mpi);
}

static MPI_Comm collective(whorl_wire *self) {
  ++self->traffic.collectives;
  return ((mpi_wire *)self)->comm;
}

static const int *starts_of(whorl_wire *self, int table, const int *counts) {
  int *starts = ((mpi_wire *)self)->starts + (ptrdiff_t)table * self->size;
  for (int rank = 0, start = 0; rank < self->size; start += counts[rank++]) {
    starts[rank] = start;
  }
  return starts;
}

static void mpi_gather(whorl_wire *self, const void *own, int bytes, void *all, const int *sizes) {
  if (sizes) {
    MPI_Allgatherv(own, bytes, MPI_BYTE, all, sizes, starts_of(self, 0, sizes), MPI_BYTE, collective(self));
  } else {
    MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, collective(self));
  }
}

static void mpi_broadcast(whorl_wire *self, void *data, int bytes, int root) {
  MPI_Bcast(data, bytes, MPI_BYTE, root, collective(self));
}

static void mpi_combine(whorl_wire *self, void *values, int count, bool adds) {
  MPI_Allreduce(MPI_IN_PLACE, values, count, adds ? MPI_DOUBLE : MPI_UINT64_T, adds ? MPI_SUM : MPI_MAX,
                collective(self));
}

/* A type, and not a count, carries the size: MPI's counts end at 2^31. */
static MPI_Datatype type_of(whorl_region region) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous((int)region.item_bytes, MPI_BYTE, &type);
  for (int axis = 0; axis < 3; ++axis) {
    MPI_Datatype inner = type;
    if (region.count[axis] != 1) {
      MPI_Type_create_hvector((int)region.count[axis], 1, region.stride[axis], inner, &type);
      MPI_Type_free(&inner);
    }
  }
  MPI_Type_commit(&type);
  return type;
}

static void count_message(whorl_wire *self, int peer, int64_t bytes) {
  if (peer != self->rank && bytes > 0) {
    ++self->traffic.messages;
    self->traffic.bytes += bytes;
  }
}

static void mpi_deal(whorl_wire *self, size_t item_bytes, const void *sent, const int *sent_counts,
                     void *received, const int *received_counts) {
  MPI_Datatype item = type_of((whorl_region){.item_bytes = item_bytes, .count = {1, 1, 1}});
  if (sent_counts) {
    MPI_Alltoallv(sent, sent_counts, starts_of(self, 0, sent_counts), item, received, received_counts,
                  starts_of(self, 1, received_counts), item, collective(self));
    for (int peer = 0; peer < self->size; ++peer) {
      count_message(self, peer, sent_counts[peer] * (int64_t)item_bytes);
    }
  } else {
    MPI_Alltoall(sent, 1, item, received, 1, item, collective(self));
  }
  MPI_Type_free(&item);
}

static void mpi_post(whorl_wire *self, whorl_direction direction, int peer, whorl_region region) {
  mpi_wire *mpi = (mpi_wire *)self;
  MPI_Datatype type = type_of(region);
  if (direction == WIRE_SEND) {
    MPI_Isend(region.data, 1, type, peer, 0, mpi->comm, &mpi->requests[mpi->pending++]);
    count_message(self, peer, (int64_t)region.item_bytes * region.count[0] * region.count[1] * region.count[2]);
  } else if (direction == WIRE_RECEIVE) {
    MPI_Irecv(region.data, 1, type, peer, 0, mpi->comm, &mpi->requests[mpi->pending++]);
  } else {
    MPI_Recv(region.data, 1, type, peer, 0, mpi->comm, MPI_STATUS_IGNORE);
  }
  MPI_Type_free(&type);
}

static void mpi_wait(whorl_wire *self) {
  mpi_wire *mpi = (mpi_wire *)self;
  MPI_Waitall(mpi->pending, mpi->requests, MPI_STATUSES_IGNORE);
  mpi->pending = 0;
}

/* Each core counts for 1 over the number of ranks that may run on it. */
static int share_of_cores(MPI_Comm machine) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  int users[CPU_SETSIZE];
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    users[core] = CPU_ISSET(core, &allowed) != 0;
  }
  MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  double share = 1e-6;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    share += CPU_ISSET(core, &allowed) ? 1.0 / users[core] : 0;
  }
  return share > 1 ? (int)share : 1;
}

whorl_status whorl_wire_open(const void *communicator, whorl_wire **wire) {
  *wire = NULL;
  if (!mpi_is_running()) {
    return WHORL_NO_DEVICE;
  }
  if (*(const MPI_Comm *)communicator == MPI_COMM_NULL) {
    return WHORL_INVALID_INPUT;
  }
  mpi_wire opened = {.wire = {.close = mpi_close,
                              .gather = mpi_gather,
                              .broadcast = mpi_broadcast,
                              .combine = mpi_combine,
                              .deal = mpi_deal,
                              .post = mpi_post,
                              .wait = mpi_wait}};
  MPI_Comm_dup(*(const MPI_Comm *)communicator, &opened.comm);
  MPI_Comm_rank(opened.comm, &opened.wire.rank);
  MPI_Comm_size(opened.comm, &opened.wire.size);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(opened.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &opened.wire.local_rank);
  MPI_Comm_size(machine, &opened.wire.local_size);
  opened.wire.cores = share_of_cores(machine);
  MPI_Comm_free(&machine);

  opened.starts = calloc(opened.wire.size, 2 * sizeof(int));
  opened.requests = calloc(opened.wire.size, WIRE_MESSAGES_A_RANK * sizeof(MPI_Request));
  mpi_wire *made = opened.starts && opened.requests ? malloc(sizeof *made) : NULL;
  int everywhere = made != NULL;
  MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_LAND, opened.comm);
  if (!made || !everywhere) {
    MPI_Comm_free(&opened.comm);
    free(opened.starts);
    free(opened.requests);
    free(made);
    return WHORL_OUT_OF_MEMORY;
  }
  *made = opened;
  *wire = &made->wire;
  return WHORL_OK;
}

#endif
