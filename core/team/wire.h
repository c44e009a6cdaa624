/* What the core needs of MPI. Every call but `post` and `wait` is collective. */
#ifndef WHORL_TEAM_WIRE_H
#define WHORL_TEAM_WIRE_H

#include <whorl/team.h>

/* Items in host memory along three axes, the first running fastest. Strides are in bytes. */
typedef struct {
  void *data;
  size_t item_bytes;
  int64_t count[3], stride[3];
} whorl_region;

typedef enum { WIRE_SEND, WIRE_RECEIVE, WIRE_RECEIVE_NOW } whorl_direction;

/* How many messages with each rank may be under way at once. */
enum { WIRE_MESSAGES_A_RANK = 6 };

typedef struct whorl_wire whorl_wire;
struct whorl_wire {
  int rank, size;
  int local_rank, local_size; /* on this machine */
  int cores;                  /* this rank's share of those that it may run on */
  whorl_traffic traffic;

  void (*close)(whorl_wire *self);
  /* `sizes` holds every rank's number of bytes; NULL if all have as many. */
  void (*gather)(whorl_wire *self, const void *own, int bytes, void *all, const int *sizes);
  void (*broadcast)(whorl_wire *self, void *data, int bytes, int root);
  /* Replaces doubles by their sums over the ranks, or else uint64_t by their maxima. */
  void (*combine)(whorl_wire *self, void *values, int count, bool adds);
  /* Sends each rank its run of the items. Counts are by rank; NULL for one item each. */
  void (*deal)(whorl_wire *self, size_t item_bytes, const void *sent, const int *sent_counts, void *received,
               const int *received_counts);
  /* Messages between two ranks arrive in order. Memory is in use until wait() returns. */
  void (*post)(whorl_wire *self, whorl_direction direction, int peer, whorl_region region);
  void (*wait)(whorl_wire *self);
};

/* `communicator` points to an MPI_Comm. */
whorl_status whorl_wire_open(const void *communicator, whorl_wire **wire);

#endif
