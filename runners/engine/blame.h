/*
 * Tells a device's fault from a test's. A card that computes wrongly looks like a failing test, so
 * a failure stands only once its device has passed a probe. A green cell costs no probe.
 */
#pragma once

#include "runners/engine/suite.h"

/* Starts watching the devices, if they have passed their health check. */
void blame_start(struct run *run);

/*
 * Checks the devices of a cell that is about to be red, or in which tests skipped themselves. If
 * one is lost, failures that no probe has confirmed are blamed on the machine. Runs the loop.
 */
void blame_stop(struct run *run);

/* Notes an attempt that did not pass. False if it used no device that could be probed. */
bool blame_notice(struct run *run, struct job *job, const struct attempt *attempt);

/* Whether blame_review has work to do. No test should start until it is done. */
bool blame_is_pending(const struct run *run);

/*
 * Probes the devices that are under suspicion. One that fails is lost: its failures since its last
 * clean probe become the machine's, and their jobs go back to wait. It runs the loop.
 */
void blame_review(struct run *run);

/* Puts under suspicion each device with a failure that would turn the cell red; true if any. */
bool blame_confirm(struct run *run);
