/* The room that a function's locals take. Two that are never live together share a slot. */
#ifndef IRCOST_MODEL_OVERHEAD_FRAME_SLOTS_H
#define IRCOST_MODEL_OVERHEAD_FRAME_SLOTS_H

#include "model/lower/lowering.h"

/* Lays them out from `start` bytes into the frame, and returns where they end. */
uint64_t lay_out_locals(const struct lowering *lowering, uint64_t start);

#endif
